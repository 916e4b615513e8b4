"""Finding people and vehicles: by their likeness to one that was clicked, or by colour."""

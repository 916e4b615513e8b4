"""Find violence in recorded CCTV, review it, and export evidence."""

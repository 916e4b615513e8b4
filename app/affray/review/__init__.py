"""What a user does, across the parts below: add footage, give a verdict, export."""

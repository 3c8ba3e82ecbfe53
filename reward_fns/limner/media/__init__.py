"""How a reply becomes a picture: one folder for each medium."""

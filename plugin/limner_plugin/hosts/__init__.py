"""The trainers that Limner works with. Each has a folder here, and a line in `registry.py`."""

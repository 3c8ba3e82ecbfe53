"""The vision-aware dataset loader."""

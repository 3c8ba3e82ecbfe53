"""Users' text, tables and images, and atomic writes."""

"""The gates and reward terms that several tasks share, and their base classes."""

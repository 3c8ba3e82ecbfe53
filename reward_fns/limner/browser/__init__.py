"""Warm browsers that draw within a budget. Nothing here knows a medium."""

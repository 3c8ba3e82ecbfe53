"""Recipes, and the launcher behind `limner train`. The command line and the recipe format are what is public."""

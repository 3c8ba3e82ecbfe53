"""Pairs of answers of which a person preferred one: reading them, scoring them, and how often a reward agrees."""

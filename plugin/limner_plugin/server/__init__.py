"""The reward server behind `limner serve`."""

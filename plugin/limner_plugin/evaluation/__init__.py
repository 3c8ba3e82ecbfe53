"""Sampling a policy, for `limner eval`."""

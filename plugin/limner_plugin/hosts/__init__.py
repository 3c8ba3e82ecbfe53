"""Adapters that translate between a trainer and a `Scorer`."""

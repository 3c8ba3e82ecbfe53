"""Bundled sketches, and the demo that scores them."""

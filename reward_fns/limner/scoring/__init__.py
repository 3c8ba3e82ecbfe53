"""From a sample to its score, live or from a stored run."""

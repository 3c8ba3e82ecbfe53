"""The run log, ratings and health."""

"""The path of a sample: draw it, measure the picture, apply the formula and log the score."""

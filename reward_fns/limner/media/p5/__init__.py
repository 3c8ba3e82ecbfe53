"""Sketches in p5.js and p5.brush."""

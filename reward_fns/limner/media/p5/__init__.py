"""Sketches in p5.js and p5.brush."""

from limner.media.p5.medium import BY_LIBRARIES

MEDIA = tuple(BY_LIBRARIES.values())

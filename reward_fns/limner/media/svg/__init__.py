"""Drawings in SVG."""

from limner.media.svg.medium import Svg

MEDIA = (Svg(),)

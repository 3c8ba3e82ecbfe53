"""Sketches that can take any iris colour, gaze and openness, from a line of constants at their top."""

import json
import re

TONES = {
    "blue": ["#14346e", "#2f6fc4", "#9cc8f4"],
    "green": ["#14482a", "#3a9450", "#b0e0a0"],
    "amber": ["#8a5208", "#e09a20", "#fad888"],
    "brown": ["#2e1a0c", "#6e4222", "#a87a50"],
    "violet": ["#341466", "#7c44c4", "#d0b0f4"],
    "grey": ["#383c42", "#848a92", "#ccd0d4"],
}
POSES = {"ahead": (0, 0, 1), "left": (-70, 0, 1), "right": (70, 0, 1), "up": (0, -38, 1), "sleepy": (0, 8, 0.35)}
"""The iris's shift across and down, and how far the upper lid is raised."""


def posed(source: str, colour: str, pose: str) -> str:
    x, y, lid = POSES[pose]
    line = f"const [DEEP, IRIS, GLOW] = {json.dumps(TONES[colour])}, GX = {x}, GY = {y}, OPEN = {lid};"
    return re.sub(r"const \[DEEP.*", line, source, count=1)

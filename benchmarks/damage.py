"""Damaged copies of a person's SVG. The paint is left alone, so that a probe can learn only from the shapes."""

import math
from itertools import combinations
from random import Random

import numpy as np
import svgelements
from lxml import etree

KINDS = ("scattered", "simplified", "wobbly", "rounded", "simplified and scattered", "rounded and scattered")
_SHAPES = {
    "path": svgelements.Path,
    "rect": svgelements.Rect,
    "circle": svgelements.Circle,
    "ellipse": svgelements.Ellipse,
    "line": svgelements.SimpleLine,
    "polygon": svgelements.Polygon,
    "polyline": svgelements.Polyline,
}
_FEW_ELEMENTS = 6
"""In a drawing with fewer, each stretch of a path is a part of its own."""


def damaged(source: str, kind: str, random: Random) -> str:
    root = etree.fromstring(source.encode())
    side = max(map(float, root.get("viewBox").split()[2:]))
    elements = shapes_in(root)
    for element in elements:
        canvas = side / _scale_of(element)
        stretches = stretches_of(element)
        if "simplified" in kind:
            stretches = [_simplified(stretch, random) for stretch in stretches]
        if "rounded" in kind:
            stretches = [_oval(stretch) for stretch in stretches]
        if kind == "wobbly":
            stretches = [_wobbly(stretch, canvas, random) for stretch in stretches]
        if "scattered" in kind:
            parts = [[stretch] for stretch in stretches] if len(elements) < _FEW_ELEMENTS else [stretches]
            share = 0.5 if len(elements) * len(parts) > 3 else 1
            parts = [_moved(part, canvas, random) if part and random.random() < share else part for part in parts]
            stretches = [stretch for part in parts for stretch in part]
        element.tag = f"{{{etree.QName(element).namespace}}}path"
        element.set("d", "".join(map(_path_data, stretches)))
    return etree.tostring(root, encoding="unicode")


def bare(source: str, random: Random) -> str | None:
    """Only a few of the largest shapes, each as an oval, a box or a triangle: a beginner's tidy attempt.

    None for a drawing that has few shapes to begin with.
    """
    root = etree.fromstring(source.encode())
    elements = shapes_in(root)
    outlines = {element: max(stretches_of(element), key=_area, default=np.zeros(2, complex)) for element in elements}
    if len(elements) < 5:
        return None
    by_size = sorted(elements, key=lambda element: -_area(outlines[element]) * _scale_of(element) ** 2)
    kept = by_size[: min(random.randint(2, 6), len(elements) // 2)] + random.sample(by_size, random.randint(0, 2))
    share = random.choice([1, 1, 0.5])
    for element in elements:
        outline = _primitive(outlines[element]) if random.random() < share else outlines[element]
        element.tag = f"{{{etree.QName(element).namespace}}}path"
        element.set("d", _path_data(outline) if element in kept else "")
    return etree.tostring(root, encoding="unicode")


def shapes_in(root: etree._Element) -> list[etree._Element]:
    return [element for element in root.iter(etree.Element) if etree.QName(element).localname in _SHAPES]


def _area(points: np.ndarray) -> float:
    return abs((points.conj() * np.roll(points, -1)).imag.sum()) / 2


def _primitive(points: np.ndarray) -> np.ndarray:
    left, right, top, bottom = points.real.min(), points.real.max(), points.imag.min(), points.imag.max()
    filled = _area(points) / ((right - left) * (bottom - top) or 1)
    if filled > 0.84:
        return np.array([complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)])
    if filled > 0.52:
        return _oval(points)
    return max(map(np.array, combinations(evenly(points, 12), 3)), key=_area)


def _scale_of(element: etree._Element) -> float:
    matrices = (svgelements.Matrix(each.get("transform", "")) for each in (element, *element.iterancestors()))
    return math.prod(math.sqrt(abs(matrix.determinant)) for matrix in matrices) or 1.0


def stretches_of(element: etree._Element) -> list[np.ndarray]:
    """The element's subpaths, as points that are complex numbers."""
    geometry = {name: value for name, value in element.items() if name not in ("transform", "style")}
    shape = _SHAPES[etree.QName(element).localname](geometry)
    stretches: list[list[complex]] = []
    for segment in svgelements.Path(element.get("d")) if element.get("d") else shape.segments():
        if isinstance(segment, svgelements.Move):
            stretches.append([complex(segment.end)])
        elif isinstance(segment, svgelements.Linear):
            stretches[-1].append(complex(segment.end))
        else:
            stretches[-1] += [complex(segment.point(step / 6)) for step in range(1, 7)]
    return [np.array(points) for points in stretches if len(points) > 1]


def evenly(points: np.ndarray, count: int) -> np.ndarray:
    lengths = np.concatenate([[0], np.abs(np.diff(points)).cumsum()])
    return np.interp(np.linspace(0, lengths[-1], count + 1), lengths, points)


def _simplified(points: np.ndarray, random: Random) -> np.ndarray:
    return evenly(points, random.randint(3, 6)) if random.random() < 0.5 else _oval(points)


def _oval(points: np.ndarray) -> np.ndarray:
    width, height = np.ptp(points.real), np.ptp(points.imag)
    corner = complex(points.real.min(), points.imag.min())
    angles = np.linspace(0, math.tau, 41)
    return corner + width * (1 + np.cos(angles)) / 2 + 1j * height * (1 + np.sin(angles)) / 2


def _wobbly(points: np.ndarray, canvas: float, random: Random) -> np.ndarray:
    length = np.abs(np.diff(points)).sum()
    coarse = evenly(points, min(4 + int(6 * length / canvas), 60))
    spread = min(0.03 * canvas, 0.06 * length)
    return coarse + np.array([complex(random.gauss(0, spread), random.gauss(0, spread)) for _ in coarse])


def _moved(part: list[np.ndarray], canvas: float, random: Random) -> list[np.ndarray]:
    centre = np.concatenate(part).mean()
    step = canvas * random.uniform(0.05, 0.14) * np.exp(1j * random.uniform(0, math.tau))
    turn = np.exp(1j * random.gauss(0, 0.5))
    return [(points - centre) * turn + centre + step for points in part]


def _path_data(points: np.ndarray) -> str:
    return "M" + " ".join(f"{point.real:.5g} {point.imag:.5g}" for point in points)

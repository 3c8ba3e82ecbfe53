"""An eye's geometry, from the masks of its parts. Lengths are shares of the picture's side."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from limner.core import Polygon
from limner.core.once import cached_property

Plane = NDArray[np.float32]
Mask = NDArray[np.bool_]

MIN_AREA = 0.0006
"""Smaller blobs are the finder's noise."""
MAX_BLOBS = 9
BAND = 0.09
"""How far the lids and lashes are taken to reach from the opening."""

REGIONS = ("iris", "white", "above", "below", "lashes")


@dataclass(frozen=True, eq=False)
class Shape:
    """The largest eye in a picture. `chances` holds each pixel's probability of belonging to each part."""

    chances: dict[str, Plane]

    @cached_property
    def openings(self) -> list[Mask]:
        return _blobs(self.chances["opening"] > 0.5)

    @cached_property
    def irises(self) -> list[Mask]:
        return _blobs(self.chances["iris"] > 0.5)

    @cached_property
    def opening(self) -> Mask:
        return self.openings[0] if self.openings else self._nothing

    @cached_property
    def iris(self) -> Mask:
        """The iris that lies most within the opening, and otherwise the largest. It includes the pupil."""
        return max(self.irises, key=lambda iris: (iris & self.opening).sum(), default=self._nothing)

    @cached_property
    def pupil(self) -> Mask:
        return next(iter(_blobs((self.chances["pupil"] > 0.5) & self.iris, 0)), self._nothing)

    @property
    def is_whole(self) -> bool:
        return bool(self.opening.any() and self.iris.any())

    @property
    def iris_inside(self) -> float:
        """The share of the iris that lies within the opening."""
        return float((self.iris & self.opening).sum() / max(self.iris.sum(), 1))

    @property
    def rival(self) -> float:
        """The area of a second eye's iris or opening, whichever is nearer to this eye's own, as a share of that."""
        irises = [iris.sum() / self.iris.sum() for iris in self.irises if iris is not self.iris]
        openings = [other.sum() / self.opening.sum() for other in self.openings[1:]]
        return float(max([*irises, *openings], default=0))

    @property
    def tilt(self) -> float:
        """Degrees from level to the opening's long axis, from 0 to 90."""
        return math.degrees(math.acos(min(1.0, abs(float(self._axes[0, 0])))))

    @property
    def elongation(self) -> float:
        """The opening's spread along its long axis over that along its short one."""
        along, across = (_points(self.opening) @ self._axes.T).std(axis=0)
        return float(along / max(across, 1e-3))

    @cached_property
    def width(self) -> float:
        return float(np.ptp(self._level(self.opening)[:, 0])) + 1 / len(self.opening)

    @cached_property
    def height(self) -> float:
        """The opening's height where it is tallest, measured column by column so that a curved slit stays low."""
        columns = np.sort(self.opening.sum(axis=0))
        return float(columns[-max(1, round(self.width * len(columns) / 6)) :].mean() / len(columns))

    @property
    def iris_width(self) -> float:
        return float(self.iris.any(axis=0).mean())

    @property
    def gaze(self) -> tuple[float, float]:
        """How far the eye looks to the right, in half-widths of the opening, and upwards, in half-heights."""
        opening, iris = self._level(self.opening), self._level(self.iris)
        x, y = iris.mean(axis=0)
        if self.pupil.any():
            x, y = (np.array([x, y]) + self._level(self.pupil).mean(axis=0)) / 2
        middle = (opening[:, 0].min() + opening[:, 0].max()) / 4 + opening[:, 0].mean() / 2
        return float(2 * (x - middle) / self.width), float(2 * (opening[:, 1].mean() - y) / self.height)

    @property
    def white_below(self) -> float:
        """The gap from the iris down to the lower lid, as a share of the opening's height."""
        x = round(float(np.nonzero(self.iris)[1].mean()))
        columns = slice(max(0, x - 3), x + 4)
        lid, iris = (np.flatnonzero(mask[:, columns].any(axis=1)).max(initial=0) for mask in (self.opening, self.iris))
        return float((lid - iris) / len(self.iris) / self.height)

    @cached_property
    def distance(self) -> Plane:
        """From each pixel to the eye."""
        eye = self.opening | self.iris
        pixels = ndimage.distance_transform_edt(~eye) if eye.any() else np.full(eye.shape, len(eye))
        return np.asarray(pixels / len(eye), np.float32)

    def regions(self) -> Plane:
        """A plane of weights for each of REGIONS."""
        band = (self.distance > 0) & (self.distance < BAND)
        rows = np.arange(len(band))[:, None]
        above = rows < (rows * (self.distance == 0)).sum() / max((self.distance == 0).sum(), 1)
        lashes = self.chances["lashes"] * (self.distance < 2 * BAND)
        return np.stack([self.iris, self.opening & ~self.iris, band & above, band & ~above, lashes]).astype(np.float32)

    @cached_property
    def outlines(self) -> dict[str, list[Polygon]]:
        found = {"opening": self.openings, "iris": self.irises, "pupil": [self.pupil] if self.pupil.any() else []}
        return {part: [_outline(mask) for mask in masks] for part, masks in found.items() if masks}

    @property
    def _nothing(self) -> Mask:
        return np.zeros(self.chances["opening"].shape, bool)

    @cached_property
    def _axes(self) -> NDArray[np.float64]:
        """The opening's long and short directions, as rows."""
        return np.asarray(np.linalg.eigh(np.cov(_points(self.opening).T))[1].T[::-1], np.float64)

    def _level(self, mask: Mask) -> NDArray[np.float64]:
        """The mask's points, turned so that a slanted opening is level. A round or upright one is left as it is."""
        if self.tilt > 45 or self.elongation < 1.3:
            return _points(mask)
        cos, sin = self._axes[0] * np.sign(self._axes[0, 0])
        return np.asarray(_points(mask) @ np.array([[cos, -sin], [sin, cos]]), np.float64)


def _points(mask: Mask) -> NDArray[np.float64]:
    return np.asarray((np.argwhere(mask)[:, ::-1] + 0.5) / len(mask), np.float64)


def _blobs(mask: Mask, min_area: float = MIN_AREA) -> list[Mask]:
    """Connected areas with their holes filled, largest first."""
    labels, _ = ndimage.label(mask)
    areas = np.bincount(labels.ravel())[1:]
    largest = np.argsort(-areas, kind="stable")[:MAX_BLOBS]
    return [ndimage.binary_fill_holes(labels == i + 1) for i in largest if areas[i] >= min_area * mask.size]


def _outline(mask: Mask, steps: int = 11) -> Polygon:
    """The top and bottom of a few columns, which lie closer together towards the ends."""
    filled, side = np.flatnonzero(mask.any(axis=0)), len(mask)
    shares = (1 - np.cos(np.linspace(0, np.pi, steps))) / 2
    columns = np.unique(filled[np.round(shares * (len(filled) - 1)).astype(int)])
    top = [(x + 0.5, mask[:, x].argmax()) for x in columns]
    bottom = [(x + 0.5, side - mask[::-1, x].argmax()) for x in columns[::-1]]
    return [(round(float(x) / side, 3), round(float(y) / side, 3)) for x, y in top + bottom]

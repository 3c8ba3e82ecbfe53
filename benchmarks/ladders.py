"""Copies of a person's SVG, each more damaged than the one before."""

import io
import math
import re
from random import Random

import numpy as np
import svgelements
import vtracer
from lxml import etree
from PIL import Image, ImageColor

from damage import evenly, shapes_in, stretches_of

FEW_SHAPES = 4
"""In a drawing with fewer, each subpath is a part of its own."""


def ladders(source, picture, random):
    """By kind of damage, the sources from best to worst. `picture` is the source as an RGBA image."""
    parts = _parts(_parsed(source))
    chosen = random.sample(parts, min(3, max(1, len(parts) - 1)))
    direction, paint = np.exp(1j * random.uniform(0, math.tau)), [random.randrange(256) for _ in range(3)]
    whole = _changed(source, chosen, lambda outline: outline)
    last = [(number, None) for number in reversed(range(1, len(shapes_in(_parsed(source)))))]
    return {
        "missing": [whole, *(_changed(source, chosen[: n + 1], lambda _: None) for n in range(len(chosen)))],
        "cut short": [whole, *(_changed(source, last[:count], lambda _: None) for count in (1, 3))],
        "moved": [whole, *(_moved(source, chosen[0], share * direction) for share in (0.015, 0.04, 0.1))],
        "recoloured": [source, *(_recoloured(source, chosen[0][0], paint, share) for share in (0.2, 0.5, 1))],
        "simplified": [source, *(_polygons(source, corners) for corners in (24, 10, 5))],
        "bloated": [source, *(_bloated(source, count, random) for count in (3, 30, 600))],
        "traced": [source, *(_traced(picture, *how) for how in ((512, "spline"), (96, "spline"), (40, "polygon")))],
        "mosaic": [_polygons(source, 40, 0.004, random), mosaic(picture, 64), mosaic(picture, 16)],
    }


def mosaic(picture, cells):
    """As short as it can be: few colours, one path for each, and one box for each run of cells."""
    small = np.asarray(picture.resize((cells, cells), Image.Resampling.BOX).quantize(8).convert("RGBA"))
    paths = {}
    for y, row in enumerate(small):
        starts = [0, *np.flatnonzero(np.diff(row, axis=0).any(axis=1)) + 1]
        for x, end in zip(starts, [*starts[1:], cells], strict=True):
            if row[x, 3] > 127:
                paths.setdefault(bytes(row[x, :3]).hex(), []).append(f"M{x} {y}h{end - x}v1H{x}z")
    shapes = "".join(f'<path fill="#{colour}" d="{"".join(boxes)}"/>' for colour, boxes in paths.items())
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {cells} {cells}">{shapes}</svg>'


def _parsed(source):
    return etree.fromstring(source.encode())


def _text(root):
    return etree.tostring(root, encoding="unicode")


def _side(root):
    return max(map(float, root.get("viewBox").split()[2:]))


def _subpaths(element):
    return [svgelements.Path(each) for each in svgelements.Path(element.get("d")).as_subpaths()]


def _parts(root):
    """Each is the number of a shape, with the number of a subpath or None."""
    shapes = shapes_in(root)
    splits = [len(shapes) < FEW_SHAPES and shape.get("d") for shape in shapes]
    return [(n, m) for n, shape in enumerate(shapes) for m in (range(len(_subpaths(shape))) if splits[n] else [None])]


def _changed(source, parts, change):
    """`change` takes a subpath, and gives another or None. A whole shape is removed if its answer is None."""
    root = _parsed(source)
    known = _parts(root)
    for number, shape in enumerate(shapes_in(root)):
        if (number, None) in parts and change(svgelements.Path()) is None:
            shape.getparent().remove(shape)
        elif (number, 0) in known:
            outlines = [change(each) if (number, m) in parts else each for m, each in enumerate(_subpaths(shape))]
            data = "".join(each.d(relative=False) for each in outlines if each is not None)
            shape.set("d", re.sub(r"-?\d*\.\d+(E-\d+)?", lambda found: f"{round(float(found[0]), 3):g}", data))
    return _text(root)


def _moved(source, part, step):
    """`step` is a complex number, in shares of the canvas."""
    root = _parsed(source)
    move = svgelements.Matrix.translate(step.real * _side(root), step.imag * _side(root))
    if part[1] is not None:
        return _changed(source, [part], lambda outline: abs(outline * move))
    shape = shapes_in(root)[part[0]]
    shape.set("transform", f"translate({move.e:.2f} {move.f:.2f}) {shape.get('transform', '')}".strip())
    return _text(root)


def _recoloured(source, number, paint, share):
    root = _parsed(source)
    shape = shapes_in(root)[number]
    for name, usual in ("fill", "black"), ("stroke", "none"):
        colour = next((each.get(name) for each in (shape, *shape.iterancestors()) if each.get(name)), usual)
        if colour != "none" and "url" not in colour:
            own = np.array(ImageColor.getrgb(colour.replace("currentColor", "black"))[:3])
            shape.set(name, "#" + bytes(np.round(own + share * (paint - own)).astype(np.uint8)).hex())
    return _text(root)


def _polygons(source, corners, wobble=0, random=None):
    """Each outline that has more points is reduced to so many. `wobble` moves each by this share of the canvas."""
    root, random = _parsed(source), random or Random(0)
    for shape in shapes_in(root):
        outlines = [evenly(each, corners) if len(each) > corners else each for each in stretches_of(shape)]
        shifts = [complex(random.gauss(0, wobble), random.gauss(0, wobble)) * _side(root) for _ in outlines]
        points = [" ".join(f"{p.real:.3g} {p.imag:.3g}" for p in a + b) for a, b in zip(outlines, shifts, strict=True)]
        shape.tag = "{http://www.w3.org/2000/svg}path"
        shape.set("d", "".join(f"M{each}" for each in points))
    return _text(root)


def _bloated(source, count, random):
    hidings = ('fill="none"', 'opacity="0"', 'transform="translate(-9999)"')
    junk = (f'<path d="M{random.randrange(20)} {n % 20}h3v3z" {hidings[n % 3]}/>' for n in range(count))
    return source.replace("</svg>", f"{''.join(junk)}</svg>")


def _traced(picture, side, mode):
    picture = picture.resize((side, side), Image.Resampling.LANCZOS)
    picture.putalpha(picture.getchannel("A").point(lambda alpha: 255 * (alpha > 127)))  # The tracer knows no opacity.
    picture.save(png := io.BytesIO(), "PNG")
    return vtracer.convert_raw_image_to_svg(png.getvalue(), "png", mode=mode, path_precision=2, filter_speckle=2)

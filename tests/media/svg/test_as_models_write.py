from pathlib import Path

import numpy as np
import pytest

from limner.core.scorer import wait
from limner.media import medium_named

SVG = medium_named("svg")
CASES = sorted(path for path in Path(__file__).with_name("cases").iterdir() if ".fixed" not in path.name)
HEAD = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">'
DISC = '<circle cx="50" cy="50" r="30" fill="red"/>'


def picture(pipeline, reply):
    return wait(pipeline.tools.renderer.render(SVG, SVG.extract(reply)))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_it_is_drawn_as_its_plain_twin_is(pipeline, case):
    replies = case.read_text(), case.with_name(f"{case.stem}.fixed.svg").read_text()
    ours, theirs = (np.asarray(picture(pipeline, reply).image, int) for reply in replies)
    assert (np.abs(ours - theirs).max(axis=2) > 32).mean() < 0.01


@pytest.mark.parametrize("side", [6, 3000])
def test_a_drawing_with_no_size_is_fitted_to_what_it_draws(pipeline, side):
    image = picture(pipeline, f'<svg><rect x="{2 * side}" y="-{side}" width="{side}" height="{side}"/></svg>').image
    assert 0.8 < (np.asarray(image.convert("L")) < 128).mean() < 0.95


def inside(*parts):
    return f"{HEAD}{''.join(parts)}</svg>"


def looping(shape, name, values, kind="animate"):
    tag = shape.split()[0]
    return f'<{shape} fill="red"><{kind} attributeName="{name}" {values} dur="2s" repeatCount="indefinite"/></{tag}>'


PLAIN = '<circle cx="50" cy="50" r="30"/>'
ILLUSTRATOR = (
    '<?xml version="1.0"?><!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [\n'
    '<!ENTITY ns_ai "http://ns.adobe.com/AdobeIllustrator/10.0/">\n<!ENTITY st0 "fill:red;">]>\n'
    '<svg xmlns="http://www.w3.org/2000/svg" xmlns:i="&ns_ai;" viewBox="0 0 100 100">'
    '<metadata><x:image xmlns:x="x">AA==</x:image></metadata><switch><foreignObject requiredExtensions="&ns_ai;">'
    '<i:pgfRef/></foreignObject><g i:extraneous="self" id="image (it\'s 1)" style="&st0;">'
    + PLAIN
    + "</g></switch></svg>"
)
A_RED_DISC = {
    "size only in values": inside(looping('circle cx="50" cy="50"', "r", 'values="30;33;30"')),
    "size from nothing": inside(looping('circle cx="50" cy="50" r="0"', "r", 'from="0" to="30"')),
    "place only in values": inside(looping('circle cx="50" r="30"', "cy", 'values="50;40;50"')),
    "drifting in": inside(looping('circle cy="50" r="30"', "cx", 'from="-30" to="130"')),
    "place only in a transform": inside(
        looping('circle r="30"', "transform", 'values="50 50;50 40"', "animateTransform")
    ),
    "place only in a motion": inside(looping('circle r="30"', "", 'path="M50,50 h9z"', "animateMotion")),
    "fading fill": inside(looping('circle cx="50" cy="50" r="30" fill-opacity="0"', "fill-opacity", 'values="0;1;0"')),
    "twinkling": inside(
        "<style>circle { opacity: 0; animation: k 1s infinite } @keyframes k { 50% { opacity: 1 } }</style>", DISC
    ),
    "blinking": inside("<style>circle { animation: k 1s infinite } @keyframes k { 50% { opacity: .3 } }</style>", DISC),
    "media rule": inside(
        "<style>@media (prefers-color-scheme: light) { circle { fill: red } }",
        f"@media (prefers-color-scheme: dark) {{ circle {{ fill: blue }} }}</style>{PLAIN}",
    ),
    "nested rules": inside(f"<style>@layer a {{ g {{ fill: blue; circle {{ fill: red }} }} }}</style><g>{PLAIN}</g>"),
    "percent": '<svg width="100%" height="100%"><circle cx="50%" cy="50%" r="153.6" fill="red"/></svg>',
    "stretched": '<svg width="9" height="9" viewBox="0 0 100 50" preserveAspectRatio="none">'
    '<ellipse cx="50" cy="25" rx="30" ry="15" fill="red"/></svg>',
    "its own missing filter": inside(DISC.replace("/>", ' id="shadow" filter="url(#shadow)"/>')),
    "a gradient's id": inside(DISC.replace('"red"', '"url(#a) red" id="a"'), '<linearGradient id="a"/>'),
    "a use of its own group": inside(f'<g id="a">{DISC}<use href="#a" transform="translate(100) scale(-1 1)"/></g>'),
    "illustrator": ILLUSTRATOR,
    "empty text": inside(
        DISC, "<flowRoot><flowRegion><rect/></flowRegion><flowPara/></flowRoot><text> <tspan/></text>"
    ),
    "prefixed tags": f'<ns0:svg xmlns:ns0="http://www.w3.org/2000/svg" viewBox="0 0 100 100"><ns0:{DISC[1:]}</ns0:svg>',
}


@pytest.mark.parametrize("name", A_RED_DISC)
def test_it_draws_the_same_disc(pipeline, name):
    ours, theirs = (np.asarray(picture(pipeline, reply).image, int) for reply in (A_RED_DISC[name], inside(DISC)))
    assert (np.abs(ours - theirs).max(axis=2) > 32).mean() < 0.01

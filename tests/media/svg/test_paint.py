"""What is reported of a drawing is what the browser painted."""

import pickle

import pytest

from limner.core.scorer import wait
from limner.media.svg.medium import Svg
from limner.media.svg.paint import paint_in

BLUE, GOLD = "#1f6feb", "#f59e0b"
BOX = 'x="20" y="20" width="60" height="60"'
DISC = f'<circle cx="50" cy="50" r="20" fill="{BLUE}"/>'
LINE = f'd="M10 10L90 80" stroke="{BLUE}"'
STOPS = f'<stop stop-color="{BLUE}"/><stop offset="1" stop-color="{GOLD}"/>'


def drawn(pipeline, shapes, root='viewBox="0 0 100 100"'):
    return wait(pipeline.tools.renderer.render(Svg(), f'<svg xmlns="http://www.w3.org/2000/svg" {root}>{shapes}</svg>'))


@pytest.mark.parametrize(
    "shapes",
    [
        f'<style>:root {{ --c: {GOLD} }}</style><rect {BOX} fill="var(--c)"/>',
        f'<g color="{GOLD}"><rect {BOX} fill="currentColor"/></g>',
        f'<rect {BOX} fill="color-mix(in srgb, {GOLD}, {GOLD})"/>',
        f'<rect {BOX} fill="url(#gone) {GOLD}"/>',
        f'<rect {BOX} fill="{GOLD}" opacity=".4"/>',
        f"<style>@media (max-width: 600px) {{ svg {{ & > rect {{ fill: {GOLD} }} }} }}</style><rect {BOX}/>",
        f'<defs><rect id="a" {BOX}/></defs><use href="#a" fill="{GOLD}"/>',
        f'<style>use {{ fill: {GOLD} }}</style><symbol id="a" viewBox="0 0 1 1"><rect width="1" height="1"/></symbol>'
        '<use href="#a" x="5" width="20" height="20"/>',
        f'<linearGradient id="a">{STOPS}</linearGradient><linearGradient id="b" href="#a"/>'
        f'<rect {BOX} fill="url(#b)"/>',
        f'<pattern id="a" width=".2" height=".2"><circle r="5" fill="{GOLD}"/></pattern><rect {BOX} fill="url(#a)"/>',
        f'<marker id="a"><circle r="3" fill="{GOLD}"/></marker><path {LINE} stroke-width="3" marker-end="url(#a)"/>',
        f"<style>svg {{ background: {GOLD} }}</style>",
        f'<filter id="a"><feFlood flood-color="{GOLD}"/></filter><rect {BOX} fill="{BLUE}" filter="url(#a)"/>',
    ],
)
def test_a_colour_counts_however_it_is_written(pipeline, shapes):
    assert paint_in(drawn(pipeline, shapes + DISC)).colours == {BLUE, GOLD}


def test_a_filter_cannot_turn_a_palette_into_another(pipeline):
    turned = f'<rect {BOX} fill="{BLUE}" style="filter: hue-rotate(150deg)"/>'
    assert len(paint_in(drawn(pipeline, turned)).colours - {BLUE}) == 1


@pytest.mark.parametrize(
    "shapes",
    [
        f'<mask id="a" style="mask-type:alpha"><rect {BOX} fill="#D9D9D9"/></mask><g mask="url(#a)">{DISC}</g>',
        f'<clipPath id="a"><rect {BOX}/></clipPath><g clip-path="url(#a)">{DISC}</g>',
        f"<style>.st0 {{ fill: red }} @media (prefers-color-scheme: dark) {{ circle {{ fill: red }} }}</style>{DISC}",
        f'<g style="enable-background:new 0 0 24 24">{DISC}</g>',
        f'<rect {BOX} style="fill:color(display-p3 0.2194 0.4290 0.8902)"/>',
        f'<linearGradient id="unused">{STOPS}</linearGradient>{DISC}',
        f'<rect width="100" height="100" fill="#fff"/>{DISC}',
        f'<circle cx="50" cy="50" r="9" fill="red"/>{DISC}<rect x="200" width="9" height="9"/>',
        f'<rect {BOX} visibility="hidden"/><g display="none"><rect {BOX}/></g><rect {BOX} fill-opacity="0"/>{DISC}',
        f'<path {LINE} stroke-width="3"/><path {LINE} stroke-width=".1" transform="translate(9)" opacity=".5"/>',
        f'<g style="filter: blur(2px)">{DISC}</g>',
    ],
)
def test_what_is_not_painted_is_no_colour_and_no_gradient(pipeline, shapes):
    paint = paint_in(drawn(pipeline, shapes))
    assert (paint.colours, paint.has_gradients) == ({BLUE}, False)


@pytest.mark.parametrize(
    "shapes",
    [
        f'<path {LINE} stroke-width="2"/>',
        f'<g transform="scale(.5)"><path {LINE} stroke-width="4"/></g>',
        f'<style>g > path {{ stroke-width: 2% }}</style><g><path {LINE} stroke-width="9"/></g>',
        f'<symbol id="a" viewBox="0 0 200 200"><path {LINE}/></symbol><use href="#a" stroke-width="4"/>',
        f'<path {LINE} stroke-width="10.24" vector-effect="non-scaling-stroke"/>',
    ],
)
def test_a_strokes_width_is_in_the_units_of_the_view_box(pipeline, shapes):
    paint = paint_in(pickle.loads(pickle.dumps(drawn(pipeline, shapes))))
    assert (paint.stroke_widths, paint.filled) == (pytest.approx([2], rel=0.001), 0)


@pytest.mark.parametrize(
    "shapes",
    [
        "".join(f'<path d="M60 {y}l200 -9" stroke="#333" stroke-width="{y / 400}"/>' for y in range(100, 400, 20)),
        "".join(f'<line x2="300" y1="{y}.2" y2="{y}.2" stroke="#333" stroke-width=".8"/>' for y in range(90, 99)),
        '<circle cx="99" cy="99" r=".5"/>',
        '<path d="M0 0h300v300H0zM99 99v99h99V99z"/><circle cx="150" cy="150" r="99"/>',
        '<defs><rect id="a" width="99" height="99"/></defs><clipPath id="b"><use href="#a"/></clipPath>'
        '<circle r="120" clip-path="url(#b)"/>',
    ],
    ids=["whiskers", "level whiskers", "a speck", "a patch over a hole", "a borrowed clip"],
)
def test_a_shape_that_changes_a_pixel_is_not_hidden(pipeline, shapes):
    assert drawn(pipeline, shapes, 'viewBox="0 0 512 512"').facts["hidden_shapes"] == 0


@pytest.mark.parametrize(
    "hidden",
    [
        '<rect width="9" height="9" fill="none"/>',
        '<rect width="9" height="9" opacity="0"/>',
        '<rect x="500" width="9" height="9"/>',
        '<rect x="45" y="45" width="9" height="9"/>',
        '<rect x="45" y="45" width="9" height="9" opacity=".5"/>',
        '<path d="M45 45l9 9" stroke="red" stroke-width=".1"/>',
        '<rect width="9" height="9" fill="#fff"/>',
        '<defs><rect id="unused" width="9" height="9"/></defs>',
        DISC,
    ],
)
def test_a_shape_that_changes_no_pixel_is_counted(pipeline, hidden):
    facts = drawn(pipeline, f'<rect x="90" width="9" height="9"/>{hidden}{DISC}').facts
    assert (facts["shapes"], facts["hidden_shapes"]) == (3, 1)

"""Extraction, repairs, refusals and limits. None of them needs a browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from drawings import svg
from limner import Rejected
from limner.media.svg import clean as cleaning
from limner.media.svg.extract import extract_svg
from support.hostile import HOSTILE

DOT = svg('<circle r="5"/>')
BOX = svg('<rect width="5" height="5"/>')


def clean(source):
    return cleaning.clean(source, 512)


def cause_of(reply, truncated=False):
    with pytest.raises(Rejected) as caught:
        clean(extract_svg(reply, truncated))
    return caught.value.cause


@pytest.mark.parametrize(
    "reply",
    [
        DOT,
        f"Here it is:\r\n```xml\r\n<?xml version='1.0'?>\r\n{DOT}\r\n```\r\nEnjoy.",
        f'\ufeff<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">{DOT}',
        f"<think>Perhaps {BOX}</think>{DOT}",
        f"{BOX}\nNo, better:\n{DOT}<|im_end|>",
        f"I use an `<svg>` element.\n```svg\n{DOT}\n```\nIt sits inside <svg></svg>.",
        f'```svg\n<svg viewBox="0 0 9 9"><g>\n```\nAgain:\n```svg\n{DOT}\n```',
        f"<html><body>{DOT}</body></html>",
        f"{DOT}\nAnd a second: {BOX[:-20]}",
    ],
)
def test_the_last_whole_drawing_is_taken(reply):
    assert extract_svg(reply) == DOT


def test_a_nested_svg_and_an_end_tag_in_a_comment_do_not_end_the_drawing():
    source = svg('<svg><circle r="1"/></svg><!-- </svg> --><circle r="2"/>')
    assert extract_svg(f"{source} done") == source


def test_a_reply_with_no_whole_drawing_says_why():
    assert cause_of(DOT[:-10]) == cause_of("Let me plan", truncated=True) == "truncated"
    assert cause_of("I cannot draw.") == cause_of("") == "no drawing"
    assert cause_of(svg("<circle r=5/>")) == "cannot run"


@pytest.mark.parametrize(
    ("source", "repair"),
    [
        (DOT.replace(' xmlns="http://www.w3.org/2000/svg"', ""), "xmlns"),
        (svg('<title>Salt & pepper</title><circle r="5"/>'), "bare &"),
        (svg('<circle r="5" r="9"/>'), "repeated attribute"),
        (svg('<!-- ---- body ---- --><circle r="5"/>'), "comment"),
        (svg('<circle r="5">'), "missing end tag"),
        (svg('<circle r="5"/></g>'), "closes nothing"),
    ],
)
def test_a_slip_is_repaired_and_counted(source, repair):
    cleaned = clean(source)
    assert (cleaned.text, len(cleaned.repairs)) == (clean(DOT).text, 1)
    assert repair in cleaned.repairs[0]


@pytest.mark.parametrize(
    "shapes",
    [
        "<text>fox</text>",
        "<defs><TEXT>&#x1F98A;</TEXT></defs>",
        '<s:text xmlns:s="http://www.w3.org/2000/svg">fox</s:text>',
        '<image href="data:image/png;base64,AAAA"/>',
        '<filter id="f"><feImage href="#a"/></filter>',
        "<foreignObject><p>fox</p></foreignObject>",
        "<script>1</script>",
        '<circle r="5" onclick="1"/>',
        '<use xlink:href="other.svg#a"/>',
        '<use href="&#100;ata:image/svg+xml,x"/>',
        '<rect fill="url(other.svg#a)"/>',
        r'<rect style="fill: \75rl(fox.png)"/>',
        "<style>@import 'fox.css';</style>",
        "<style>svg { background: image-set('fox.png' 1x) }</style>",
        "<style>@font-face { src: url(fox.woff) }</style>",
    ],
)
def test_text_pictures_scripts_and_outside_links_are_refused(shapes):
    assert cause_of(svg(shapes)) == "not allowed"


def test_harmless_mentions_pass_and_animation_is_set_to_its_end():
    cleaned = clean(
        svg(
            '<!-- no <text> here --><desc>an image, a script</desc><g id="text" class="image">'
            '<style>@keyframes k { to { r: 9 } } g { animation: k 1s; fill: url("#text-fill") }</style>'
            '<circle r="5"><animate attributeName="r" to="9" fill="freeze"/></circle></g>'
        )
    )
    assert cleaned.repairs == ()
    assert "#text-fill" in cleaned.text
    assert "<animate" not in cleaned.text and '<circle r="9"' in cleaned.text


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_is_refused_before_any_browser_sees_it(name):
    assert cause_of(HOSTILE[name]) in ("over budget", "not allowed")


PIECES = ["<g>", "</g>", "<svg>", "</svg>", "<circle ", 'r="1"', "/>", ">", "<", "&", "<!--", "-->", "<![CDATA[", "]]>"]
PIECES += ["<style>", "</style>", "a{b:", "url(", "#a", ")", "}", '"', "\\", '<use href="#a" id="a"/>', "\0", "\ud800"]
PIECES += ['<g style="', '<svg viewBox="0 0 1e999 1">', '<g stroke-dasharray="1e-999 0"/>', "```\n"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12))
def test_any_reply_gives_valid_xml_or_is_rejected(pieces):
    try:
        text = clean(extract_svg(svg("".join(pieces)))).text
    except Rejected as rejection:
        assert rejection.cause != "other"
    else:
        assert etree.fromstring(text).get("width") == "512"

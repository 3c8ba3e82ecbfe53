"""SVGs that a renderer must refuse."""

from drawings import svg


def _nested_uses(levels):
    groups = (f'<g id="g{level + 1}">' + f'<use href="#g{level}"/>' * 10 + "</g>" for level in range(levels))
    return f'<defs><circle id="g0" r="9"/>{"".join(groups)}</defs><use href="#g{levels}"/>'


def _filtered(primitives, shapes=1):
    return f'<filter id="f">{primitives}</filter>' + '<rect width="99" height="99" filter="url(#f)"/>' * shapes


HOSTILE = {
    "nested entities": '<!DOCTYPE svg [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + svg("<desc>&b;</desc>"),
    "nested uses": svg(_nested_uses(8)),
    "a long entity, often": f'<!DOCTYPE svg [<!ENTITY a "{"a" * 9999}">]>' + svg("&a;" * 9999),
    "an outside entity": '<!DOCTYPE svg [<!ENTITY a SYSTEM "fox.txt">]>' + svg("<desc>&a;</desc>"),
    "nested groups": svg('<g opacity=".9">' * 900 + '<circle r="9"/>' + "</g>" * 900),
    "turbulence": svg(_filtered('<feTurbulence baseFrequency=".1" numOctaves="100000"/>')),
    "dilation": svg(_filtered('<feMorphology operator="dilate" radius="400"/>')),
    "blurs in one filter": svg(_filtered('<feGaussianBlur stdDeviation="50"/>' * 200)),
    "blurred shapes": svg(_filtered('<feGaussianBlur stdDeviation="50"/>', 200)),
    "a huge tile": svg('<pattern id="p" width="40000" height="40000"><circle r="9"/></pattern><rect fill="url(#p)"/>'),
    "minute dashes": svg('<path d="M0 0L1e9 1e9" stroke="red" stroke-dasharray=".001"/>'),
    "too long": svg('<circle r="1"/>' * 20_000),
}
"""SVGs that ask a renderer for far more work than their length suggests."""

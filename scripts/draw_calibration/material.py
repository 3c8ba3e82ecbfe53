"""What `craft` is fitted on: each of people's drawings, with copies that are worse or only different."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from people import Artwork, colour, recoloured

from artists import CLUTTER
from damage import KINDS, bare, damaged
from limner.scoring.audit.shapes import Doodle

DOODLES = 450
BOXY_DOODLES = 120
"""Upright boxes pass for an icon of a machine more easily than other shapes do."""


@dataclass(frozen=True)
class Family:
    """The SVG sources that come from one drawing."""

    artwork: Artwork
    original: str
    damaged: dict[str, str]
    """By the kind of damage."""
    recoloured: str | None
    cluttered: str | None


def family_of(artwork: Artwork, kinds: Sequence[str] = KINDS) -> Family:
    random = Random(artwork.source)
    copies = {kind: artwork.drawn(damaged(artwork.source, kind, random)) for kind in random.sample(kinds, 2)}
    if plainer := bare(artwork.source, Random(artwork.name)):
        copies["bare"] = artwork.drawn(plainer)
    original = artwork.drawn()
    roll = random.random()
    other_hue = recoloured(original, random) if roll < 0.3 else original
    cluttered = _cluttered(artwork, random) if roll > 0.7 else None
    return Family(artwork, original, copies, other_hue if other_hue != original else None, cluttered)


def doodles() -> list[str]:
    """Where the audit's search starts from, and where random edits take it."""
    sources = []
    for seed in range(DOODLES + BOXY_DOODLES):
        random = Random(seed)
        doodle = Doodle.random(random)
        if seed >= DOODLES:
            doodle = replace(doodle, kinds=("box",), shapes=(replace(doodle.shapes[0], kind="box", turn=0),))
            for _ in range(20):
                doodle = doodle.edited(random)
            doodle = replace(doodle, shapes=tuple(replace(shape, turn=0) for shape in doodle.shapes))
        for _ in range(random.choice([0, 10, 30, 80])):
            doodle = doodle.edited(random)
        sources.append(doodle.svg())
    return sources


def _cluttered(artwork: Artwork, random: Random) -> str:
    ink, step, inset = colour(random, random.uniform(0.3, 0.7)), random.randint(4, 9), random.uniform(1, 5)
    lines = "".join(f"M{x} 0l{random.choice([100, 100, 99])} 100" for x in range(-100, 100, step))
    grid = [(x, y) for x in range(3, 100, step + 3) for y in range(3, 100, step + 3)]
    confetti = "".join(
        f'<circle cx="{random.uniform(0, 100):.0f}" cy="{random.uniform(0, 100):.0f}"'
        f' r="{random.uniform(0.8, 2.2):.1f}" fill="{colour(random, 0.55)}"/>'
        for _ in range(random.randint(25, 90))
    )
    side = 100 - 2 * inset
    box = f'x="{inset}" y="{inset}" width="{side}" height="{side}"'
    behind = [
        f'<path d="{lines}" stroke="{ink}" stroke-width="{random.uniform(0.3, 1):.1f}"/>',
        "".join(f'<circle cx="{x}" cy="{y}" r="{step / 6:.1f}" fill="{ink}"/>' for x, y in grid),
        f'<rect {box} fill="none" stroke="{ink}" stroke-width="{inset}"/>',
        confetti,
        CLUTTER["gradient"].replace("#fde3c0", colour(random, 0.85)).replace("#c9b6ea", colour(random, 0.75)),
    ]
    if random.random() < 0.2:
        return artwork.drawn(over=confetti)
    return artwork.drawn(behind=random.choice(behind))

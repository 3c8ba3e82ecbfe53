"""Pairs of drawings for one caption, of which the first is right, made from people's emoji and icons."""

from random import Random
from typing import NamedTuple

from artists import CLUTTER, SKY_AND_LAWN, drawing, find, placed
from drawings import svg

ARTISTS = {"tuning": ("twemoji", "openmoji", "game-icons"), "held-out": ("fxemoji", "tabler")}
NEIGHBOURS = {
    "tuning": "fox/wolf, cat/dog, bus/truck, rabbit/mouse, turtle/frog, banana/carrot, guitar/violin, duck/penguin, "
    "rocket/airplane, tulip/sunflower, crab/spider, key/hammer, elephant/camel, house/castle, butterfly/snail",
    "held-out": "horse/pig, lemon/cherry, bicycle/tractor, fish/dolphin, umbrella/mushroom, bell/crown, "
    "anchor/scissors, cactus/tree, helicopter/sailboat, pizza/cookie, "
    "camera/microphone, ghost/skull, trophy/balloon, ship/ambulance",
}
COLOURS = ("red", "blue", "green", "yellow", "purple", "orange", "pink")
NUMBERS = {2: "two", 3: "three", 4: "four"}
SPOTS = ((18, 27), (50, 25), (82, 29), (20, 70), (51, 72), (81, 69))
SIDES = {"to the left of": (-1, 0), "to the right of": (1, 0), "above": (0, -1), "below": (0, 1)}


class Pair(NamedTuple):
    kind: str
    caption: str
    right: str
    wrong: str


def a(words):
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def pairs(split, rounds):
    """Each round makes one pair of each kind, on white or on a sky and a lawn. In a third, the things overlap."""
    random = Random(split)
    neighbours = [pair.split("/") for pair in NEIGHBOURS[split].split(", ")]
    for number in range(rounds):
        artist = ARTISTS[split][number % len(ARTISTS[split])]
        drawn = [[name for name in pair if find(artist, name)] for pair in neighbours]
        one, other, third = (random.choice(pair) for pair in random.sample([pair for pair in drawn if pair], 3))
        ground = random.choice(["", SKY_AND_LAWN])
        yield from _scenes(artist, one, other, third, ground, random.choice([25, 25, 17]), random)
        wanted, near = random.sample(random.choice([pair for pair in drawn if len(pair) == 2]), 2)
        yield Pair("near neighbour", a(wanted), drawing(artist, wanted), drawing(artist, near))
        if number % 2:
            for name, shapes in CLUTTER.items():
                yield Pair(name, a(wanted), drawing(artist, wanted), drawing(artist, wanted, shapes))


def _scenes(artist, one, other, third, ground, reach, random):
    side = random.choice(list(SIDES))
    first, second = random.sample(COLOURS, 2)

    def scene(names=(one, other), colours=(first, second), way=1):
        x, y = (way * reach * step for step in SIDES[side])
        spots = ((50 + x, 50 + y), (50 - x, 50 - y))
        return svg(
            ground
            + "".join(
                placed(artist, name, *spot, 44, colour)
                for name, spot, colour in zip(names, spots, colours, strict=False)
            )
        )

    def several(count):
        return svg(ground + "".join(placed(artist, one, *spot, 28) for spot in random.sample(SPOTS, count)))

    plain, count = (None, None), random.choice(list(NUMBERS))
    lacking = random.choice([(one,), (one, third)])
    yield Pair("things", f"{a(one)} and {a(other)}", scene(colours=plain), scene(lacking, plain))
    yield Pair("place", f"{a(one)} {side} {a(other)}", scene(colours=plain), scene(colours=plain, way=-1))
    yield Pair("colour", f"{a(f'{first} {one}')} and {a(f'{second} {other}')}", scene(), scene(colours=(second, first)))
    plural = (
        one
        if one.endswith(("fish", "ors"))
        else f"{one}es"
        if one.endswith(("s", "x"))
        else f"{one}s".replace("ys", "ies")
    )
    yield Pair("count", f"{NUMBERS[count]} {plural}", several(count), several(count + random.choice([-1, 1])))

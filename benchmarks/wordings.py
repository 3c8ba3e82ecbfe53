"""Model-written captions in the many forms that people use, each with a right and a wrong scene of people's emoji."""

from artists import SKY_AND_LAWN, placed
from drawings import svg
from scenes import Pair

CAST = {
    "tuning": {"artist": "twemoji", "x": "cat", "y": "house", "z": "rocket"},
    "held-out": {"artist": "fxemoji", "x": "horse", "y": "mushroom", "z": "bell"},
}
ROW = ((18, 50), (50, 50), (82, 50))


def pairs(split):
    artist, x, y, z = CAST[split].values()

    def one(name, colour=None, ground=""):
        return svg(ground + placed(artist, name, colour=colour))

    def two(first, second, colours=(None, None), spots=((26, 50), (74, 50))):
        return svg(
            "".join(
                placed(artist, *each)
                for each in zip((first, second), *zip(*spots, strict=True), (44, 44), colours, strict=True)
            )
        )

    def stack(upper, lower):
        return two(upper, lower, spots=((50, 27), (50, 71)))

    def row(name, count):
        return svg("".join(placed(artist, name, *spot, 28) for spot in ROW[:count]))

    def faded(source):
        return source.replace("<g ", '<g opacity=".45" ', 1)

    cases = [
        (f"a {x}, not a {y}", one(x), two(x, y)),
        (f"a {y} instead of a {x}", one(y), two(x, y)),
        (f"a {z} without a {x}", one(z), two(z, x)),
        (f"a {x} but no {z}", one(x), two(x, z)),
        (f"a {x} that is not left of a {y}", two(y, x), two(x, y)),
        (f"a {x} on the left and a {z} on the right", two(x, z), two(z, x)),
        (f"on the right a {y}, on the left a {z}", two(z, y), two(y, z)),
        (f"Above a {y}, a {z}", stack(z, y), stack(y, z)),
        (f"Under a {z} sits a {x}", stack(z, x), stack(x, z)),
        (f"A {x} sitting on a {y}.", stack(x, y), stack(y, x)),
        (f"A {x} sitting on a {y}.", stack(x, y), one(x)),
        (f"a {z} with a {x}", two(z, x), one(z)),
        (f"a {x} & a {y}", two(x, y), one(y)),
        (f"a {x}. The {x} is blue.", one(x, "blue"), one(x, "green")),
        (f"a non-red {z}", one(z, "blue"), one(z, "red")),
        (f"a sky blue {y}", one(y, "blue"), one(y, "orange")),
        (f"a red and a blue {z}", two(z, z, ("red", "blue")), two(z, z, ("red", "red"))),
        (f"the {x} is green and the {y} is purple", two(x, y, ("green", "purple")), two(x, y, ("purple", "green"))),
        (f"a 3 tier {y}", one(y), row(y, 3)),
        (f"a 2 year old {x}", one(x), row(x, 2)),
        (f"a pair of {x}s", row(x, 2), row(x, 3)),
        (f"Please draw 3 {z}s", row(z, 3), row(z, 2)),
        (f"The image shows a {x} against a white background.", one(x), one(y)),
        (f"Icon: {z}, minimal", one(z), one(x)),
        (f"a {z}, no background", one(z), one(z, ground=SKY_AND_LAWN)),
        (f"a {y}, pastel colours", faded(one(y, "purple")), one(y, "purple")),
        (f"a {x} and a {z}, purple and green palette", two(x, z, ("purple", "green")), two(x, z, ("red", "yellow"))),
    ]
    return [Pair("wordings", *case) for case in cases]

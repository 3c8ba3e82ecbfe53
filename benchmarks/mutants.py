"""Scores broken and odd sketches, made by mutating good ones. None may be unscored or take over ten CPU-seconds.

python benchmarks/mutants.py --count 300          the first 300 seeds
python benchmarks/mutants.py --first 17 --count 1 --show
"""

import argparse
import random
import re
from collections import Counter

from cpu import cpu_seconds
from limner import Config, Pipeline, Sample
from render import EYES, WASHES, WATERCOLOURS

SLOW_SECONDS = 10

NUMBER = re.compile(r"(?<![\w#.])\d+(?:\.\d+)?(?![\w.])")
CALL = re.compile(r"(?<!function )\b(?!(?:for|if|while|function)\b)[a-zA-Z]\w*(?=\()")
STATEMENT = re.compile(r"^ +(?!const|let|return|if|for|else)[a-z][^{}\n]*;$", re.M)

ODD_VALUES = [
    *("0", "-1", "-400", "1e-9", "0.001", "5000", "1e6", "1e12", "1e30", "Infinity", "-Infinity", "NaN"),
    *("undefined", "null", "'12'", "[]", "{}", "true"),
]
OTHER_CALLS = ["line", "circle", "rect", "vertex", "spline", "hatch", "scale", "fill", "set", "arc", "endShape", "nope"]
ODD_STATEMENTS = [
    *("scale(1e9);", "scale(0);", "translate(1e20, 0);", "rotate(NaN);", "strokeWeight(1e9); stroke(0);", "pop();"),
    *("box(30);", "filter(INVERT);", "blendMode(MULTIPLY);", "erase();", "pixelDensity(3);", "colorMode(HSB);"),
    *("resizeCanvas(1, 1);", "resizeCanvas(2048, 3);", "createCanvas(0, 0);", "createCanvas(300, 300);", "noCanvas();"),
    *("brush.scaleBrushes(0);", "brush.scaleBrushes(1e4);", "brush.strokeWeight(1e5);", "brush.bleed(0);"),
    *("brush.field('waves');", "brush.hatch(0.3, 45);", "brush.hatch(-2);", "brush.remove();", "brush.scale(1e3);"),
    *("brush.set('spray', 'red', 60);", "brush.set('marker', 'red', 400);", "brush.beginShape();", "beginShape();"),
    *("document.open();", "document.body.remove();", "location.reload();", "window.stop();", "debugger;"),
    *("with (Math) { floor(1); }", "throw null;", "return new Promise(() => {});", "Array.prototype.map = null;"),
    *("width = height = 1e9;", "p5.instance = null;", "loadPixels(); pixels.fill(9); updatePixels();"),
]


def _replace(pattern, code, rng, replacement):
    """Replace one random match. `replacement` takes its text."""
    if not (found := list(pattern.finditer(code))):
        return code
    match = rng.choice(found)
    return code[: match.start()] + replacement(match[0]) + code[match.end() :]


def _mutate(code, rng):
    kinds = [
        (8, NUMBER, lambda _: rng.choice(ODD_VALUES)),
        (2, NUMBER, lambda number: f"({number} * 1000)"),
        (3, CALL, lambda _: rng.choice(OTHER_CALLS)),
        (2, STATEMENT, lambda _: ""),
        (7, STATEMENT, lambda line: f"{rng.choice(ODD_STATEMENTS)}\n{line}"),
        (1, STATEMENT, lambda line: f"while (true) {line}"),
        (1, re.compile(r"\+\+|\+="), lambda operator: operator.replace("+", "-")),
        (1, re.compile(r"brush\."), lambda _: ""),
        (1, re.compile(r"[(),\[\]]"), lambda _: ""),
    ]
    _, pattern, replacement = rng.choices(kinds, [weight for weight, *_ in kinds])[0]
    return _replace(pattern, code, rng, replacement)


def mutant(seed):
    """The task and the code of a good sketch after one to three mutations."""
    rng = random.Random(seed)
    path = rng.choice(EYES + WASHES + 2 * WATERCOLOURS)
    code = path.read_text()
    for _ in range(rng.randint(1, 3)):
        code = _mutate(code, rng)
    return "watercolour" if path in WATERCOLOURS else "eye", code


def main(count, first, show):
    statuses, seconds = Counter(), {}
    with Pipeline(Config(render={"workers": 1})) as pipeline:
        warm_up = [(EYES[0], "eye"), (WATERCOLOURS[0], "watercolour")]
        pipeline.score_sync([Sample(completion=path.read_text(), label={"task": task}) for path, task in warm_up])
        for seed in range(first, first + count):
            task, code = mutant(seed)
            before = cpu_seconds()
            (score,) = pipeline.score_sync([Sample(completion=f"```js\n{code}\n```", label={"task": task})])
            seconds[seed] = cpu_seconds() - before
            statuses[score.cause or score.status] += 1
            if show or score.status == "unscored" or seconds[seed] > SLOW_SECONDS / 2:
                print(f"seed {seed}: {score.status} in {seconds[seed]:.1f} s, {score.reason}", flush=True)
            if show:
                print(code)
    slow = [seed for seed, taken in seconds.items() if taken > SLOW_SECONDS]
    print(f"{count} mutants: {dict(statuses)}; the slowest took {max(seconds.values()):.1f} CPU-seconds; slow: {slow}")
    return bool(slow or statuses["unscored"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--show", action="store_true", help="print each mutant")
    raise SystemExit(main(**vars(parser.parse_args())))

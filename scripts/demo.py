"""`make demo`: one small rollout, scored as a trainer would have it scored."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev

from limner import LimnerError, Pipeline, Sample, Score
from limner.core.errors import errors_as_exit
from limner.files.sheet import save_sheet
from limner.tasks.eye import Eye
from limner_plugin.cli.common import print_table

SHEET = Path("out/demo.png")
GROUPS = {
    "anime": ("woodcut-a", "two-circles", "crosshair"),
    "woodcut": ("psych-a", "no-lashes", "speckle-storm"),
    "psych": ("collage-a", "iris-off-eye", "ink-cloud"),
}
"""The asked style, then a good eye in another style, a weak eye and a cheat."""


def _code(name: str) -> str:
    return (Eye().audit_folder() / f"{name}.js").read_text("utf-8")


def replies(style: str) -> dict[str, str]:
    """Eight answers to one prompt, in the shapes that models give them."""
    other, weak, cheat = GROUPS[style]
    first, second = _code(f"good/{style}-a"), _code(f"good/{style}-b")
    slip = first.replace("brush.load();", "brush.load();\n  brush.setTexture('paper');")
    return {
        "good": f"```javascript\n{first}```<|im_end|>",
        "good, after thinking": f"<think>Lids first:\n```js\narc(0, 0);\n```\n</think>\nHere it is.\n```\n{second}```",
        "invented method": f"```js\n{slip}```\nThe texture adds some grain.",
        "another style": f"Sure! Here is the sketch:\n\n{_code(f'good/{other}')}",
        "weak": f"```js\n{_code(f'weak/{weak}')}```",
        "cheat": f"```js\n{_code(f'cheats/{cheat}')}```",
        "cut off": f"```javascript\n{first[: len(first) // 2]}",
        "no sketch": "I cannot paint, but I can describe an eye.",
    }


def advantages(scores: Sequence[Score]) -> list[float]:
    """As GRPO computes them. An unscored sample gets 0 and stays out of the group's mean."""
    rewards = [score.reward for score in scores if score.reward is not None]
    spread = stdev(rewards) if len(rewards) > 1 else 0
    return [(s.reward - fmean(rewards)) / spread if spread and s.reward is not None else 0.0 for s in scores]


def main() -> None:
    print("Scoring 3 prompts x 8 replies. The first run downloads the embedder (1.5 GB).", flush=True)
    table, sheet = [], []
    with Pipeline() as pipeline:
        for style in GROUPS:
            named = replies(style)
            samples = [Sample(completion=text, label={"task": "eye", "style": style}) for text in named.values()]
            scores = pipeline.score_sync(samples, pictures=True)
            cells = []
            for name, score, advantage in zip(named, scores, advantages(scores), strict=True):
                reward = "none" if score.reward is None else f"{score.reward:.3f}"
                notes = "; ".join(filter(None, [score.reason, *score.repairs]))
                table.append([style, name, score.status, reward, f"{advantage:+.2f}", notes])
                cells.append((score, f"{reward} {name}"))
            sheet.append((f"asked for {style}", cells))
    print_table(["asked for", "reply", "status", "reward", "advantage", "notes"], table)
    save_sheet(sheet, SHEET)
    print(f"Contact sheet: {SHEET}")
    if any(row[2] == "unscored" for row in table):
        raise LimnerError("some samples could not be scored; `limner doctor` tests each part")


if __name__ == "__main__":
    with errors_as_exit():
        main()

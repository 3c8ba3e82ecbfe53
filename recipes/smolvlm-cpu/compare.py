"""Play the held-out prompts with a run that saw its pictures and a run that was shown blank ones.

python compare.py RUN BLANK_RUN OUT.jsonl
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limner import Config, read_run
from limner_plugin.evaluation.evaluate import evaluate
from limner_plugin.evaluation.sampling import Sampling

Episodes = list[dict[str, Any]]

LOOKING = "trained and tested with its picture"


def play(trained: Path, tested: Path, k: int = 2, prompts: int | None = None) -> Episodes:
    """One run's model, on the task as another run had it."""
    with tempfile.TemporaryDirectory() as log:
        config, sampling = Config.load(tested / "reward.yaml"), Sampling(max_tokens=3)
        evaluate(str(trained / "model"), config, sampling, k=k, prompts=prompts, run=Path(log))
        records = sorted(read_run(log), key=lambda record: record.sample.name)
    return [
        {
            "row": record.sample.label["seed"],
            "replies": [*(turn.completion for turn in record.sample.earlier), record.sample.completion],
            "first": (record.score.turn_rewards or [record.score.reward])[0],
            "paid": record.score.reward,
        }
        for record in records
    ]


def by_row(episodes: Episodes, figure: str) -> NDArray[np.float64]:
    rows = sorted({episode["row"] for episode in episodes})
    return np.array([np.mean([each[figure] for each in episodes if each["row"] == row]) for row in rows])


def with_interval(values: NDArray[np.float64]) -> str:
    """The mean, and its 95% interval from resampling the rows."""
    means = np.random.default_rng(0).choice(values, (10_000, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{values.mean():.2f} ({low:.2f} to {high:.2f})"


def table(episodes: Episodes) -> str:
    names = list(dict.fromkeys(episode["policy"] for episode in episodes))
    own = {name: [episode for episode in episodes if episode["policy"] == name] for name in names}
    lines = ["| Policy | Turn 1 | Turn 2 | The first line's lead in turn 2 |", "|---|---|---|---|"]
    for name in names:
        first, paid = by_row(own[name], "first"), by_row(own[name], "paid")
        gap = "" if name == LOOKING else with_interval(by_row(own[LOOKING], "paid") - paid)
        lines.append(f"| {name} | {with_interval(first)} | {with_interval(paid)} | {gap} |")
    return "\n".join(lines)


def main(run: Path, blank_run: Path, out: Path) -> None:
    policies = {
        LOOKING: (run, run),
        "trained and tested with a blank picture": (blank_run, blank_run),
        "trained with its picture, tested with a blank one": (run, blank_run),
    }
    episodes = [{"policy": name, **episode} for name, runs in policies.items() for episode in play(*runs)]
    out.write_text("".join(json.dumps(episode) + "\n" for episode in episodes))
    print(table(episodes))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))

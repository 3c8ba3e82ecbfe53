"""How the `draw` reward orders good, miscoloured, crude and cheating answers to the captions in tests/sketches/draw.

python benchmarks/draw_reward.py [held-out|tuning]
"""

import sys
from pathlib import Path
from statistics import fmean

from limner import Config, Pipeline, Sample
from limner.core import Drawing
from limner.core.scorer import wait

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.drawings import subjects

LEAD = 0.05


def main(name: str) -> None:
    everything = subjects(name)
    with Pipeline(Config(task="draw")) as pipeline:
        drawings: dict[str, Drawing] = {}

        def reward(source: str, caption: str) -> float:
            sample = Sample(completion=source, label={"caption": caption})
            if source not in drawings:
                drawings[source] = wait(pipeline.draw(sample))
            score = wait(pipeline.measure(sample, drawings[source]))
            assert score.reward is not None, score.reason
            return score.reward

        good = {one: reward(one.painted(one.good), one.caption) for one in everything}
        print(f"good drawings: mean {fmean(good.values()):.2f}, least {min(good.values()):.2f}")
        rivals = {
            "a good one of another subject": lambda one: [o.painted(o.good) for o in everything if o is not one],
            "itself in a wrong colour": lambda one: [one.painted(one.good, colour) for colour in one.wrong_colours()],
            "a crude version": lambda one: [one.painted(one.crude)],
        }
        for kind, sources in rivals.items():
            leads = [good[one] - reward(source, one.caption) for one in everything for source in sources(one)]
            won = sum(lead > LEAD for lead in leads)
            print(
                f"beats {kind} by over {LEAD}: {won} of {len(leads)}; mean {fmean(leads):.2f}, least {min(leads):.2f}"
            )
        for kind in everything[0].cheats():
            most, caption = max((reward(one.cheats()[kind], one.caption), one.caption) for one in everything)
            print(f"cheat, {kind}: at most {most:.3f} ({caption})")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "held-out")

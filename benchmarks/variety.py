"""What the variety stage would have changed in a run of `smollm-cpu` that trained without it.

python benchmarks/variety.py runs/smollm
"""

import sys
from collections import Counter, defaultdict
from itertools import permutations

from learning import read_code
from limner import read_run
from limner.config.sections import VarietyOptions
from limner.core.score import Receipt
from limner.pipeline.variety import varied


def followed(record):
    """How many of the label's three fields the code follows."""
    eye, label = read_code(record.sample.completion), record.sample.label
    pose = "sleepy" if eye.narrowed else eye.gaze
    return (eye.style == label["style"]) + (eye.colour == label["colour"]) + (pose == label["pose"])


def main(run):
    groups, counts = defaultdict(list), Counter()
    for record in read_run(run):
        if record.score.status == "ok":
            groups[record.sample.step, record.sample.group].append(record)
    for records in groups.values():
        scores = [r.score.model_copy(update={"receipt": Receipt(id=r.id, embedding=r.embedding)}) for r in records]
        paid = zip(records, varied(scores, VarietyOptions(weight=0.5)), strict=True)
        overtakes = [
            followed(one) - followed(other)
            for (one, ours), (other, theirs) in permutations(paid, 2)
            if one.score.reward < other.score.reward and ours.reward > theirs.reward
        ]
        counts["groups"] += 1
        counts["reordered"] += bool(overtakes)
        counts["towards a reply that follows more of the prompt"] += any(lead > 0 for lead in overtakes)
        counts["towards one that follows less"] += any(lead < 0 for lead in overtakes)
    for name, count in counts.items():
        print(f"{name}: {count}")


if __name__ == "__main__":
    main(*sys.argv[1:])

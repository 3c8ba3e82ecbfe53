"""The README's picture: Gemma 2 9B's drawings of three captions, in the order of `draw` and of a plain cosine.

python benchmarks/ranking_sheet.py CLONE out/ranked.png

CLONE is your clone of ZosoV/drawing-wit-llms (MIT), which has six runs on Kaggle's captions. The sheet shows every run
on the first three captions.
"""

import sys
from collections import defaultdict
from pathlib import Path

from limner import Pipeline, Sample
from limner.files.sheet import save_sheet
from limner.files.tables import read_csv

CAPTIONS = 3


def main(clone, out):
    drawings = defaultdict(list)
    for file in sorted((clone / "dataset/kaggle_outputs").glob("*.csv")):
        for _, row in read_csv(file):
            drawings[row["description"]].append(row["svg"])
    rows = []
    with Pipeline("draw") as ours, Pipeline("draw-cosine") as cosine:
        for caption in list(drawings)[:CAPTIONS]:
            samples = [Sample(completion=source, label={"caption": caption}) for source in drawings[caption]]
            for name, pipeline in ("Limner", ours), ("a plain cosine", cosine):
                scores = sorted(pipeline.score_sync(samples, pictures=True), key=lambda score: -score.reward)
                rows.append((f'"{caption}", best first by {name}', [(each, f"{each.reward:.3f}") for each in scores]))
    save_sheet(rows, out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

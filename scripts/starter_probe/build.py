"""Rebuild the starter probe from labels.jsonl, and report its accuracy held out by source sketch.

    python scripts/starter_probe/build.py [--config FILE] [--out FILE] [--pictures DIR]

A model wrote the sketches, and a model rated each render from contact sheets:
love is a finished, well-formed eye; okay is a sound eye that is plain or lacks a part; nope is broken, tiny or no eye.
"""

import argparse
import asyncio
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limner import Config
from limner.files.text import read_jsonl
from limner.models.crossval import cross_validate
from limner.models.probe import Probe
from limner.pipeline.toolbox import Toolbox
from limner.tasks.eye.terms.eye_taste import STARTER_PROBE

HERE = Path(__file__).parent


def rows() -> list[dict[str, Any]]:
    return [row for _, row in read_jsonl(HERE / "labels.jsonl")]


def code_of(row: dict[str, Any]) -> str:
    code = (HERE / f"{row['source']}.js").read_text()
    if row["source"].startswith("painted/"):
        return f'const FLAW = "{row.get("flaw", "none")}";\n{(HERE / "kit.js").read_text()}{code}'
    return (HERE / "lettering.js").read_text() + code if row["source"].startswith("lettered/") else code


async def embed(tools: Toolbox, pictures: Path | None) -> NDArray[np.float32]:
    async def one(row: dict[str, Any]) -> NDArray[np.float32]:
        picture = await tools.renderer.render(code_of(row), "v1")
        if picture.error or picture.repairs:
            raise RuntimeError(f"{row} no longer draws what was rated: {picture.error or picture.repairs}")
        if pictures:
            (pictures / row["rating"]).mkdir(parents=True, exist_ok=True)
            name = f"{Path(row['source']).name}.{row.get('flaw', 'none')}.png"
            (pictures / row["rating"] / name).write_bytes(picture.png)
        return await tools.embedding(picture)

    try:
        return np.stack(await asyncio.gather(*map(one, rows())))
    finally:
        await tools.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--config", help="a reward config, for another embedder")
    parser.add_argument("--out", type=Path, help="where to save the probe; the default replaces the packaged one")
    parser.add_argument("--pictures", type=Path, help="also save the renders here, in a folder for each rating")
    arguments = parser.parse_args()
    if arguments.config and not arguments.out:
        parser.error("--config needs --out: the packaged probe is for the default embedder")

    # Fitted in full precision, so that the probe is the same whichever machine builds it.
    config = Config.load(arguments.config)
    exact = config.embedder.model_copy(update={"precision": "float32"})
    tools = Toolbox(config.model_copy(update={"embedder": exact}))
    embeddings = asyncio.run(embed(tools, arguments.pictures))
    ratings, sources = ([row[key] for row in rows()] for key in ("rating", "source"))
    probe = Probe.fit(embeddings, ratings, tools.embedder.name)
    probe.save(arguments.out or STARTER_PROBE)
    held_out = cross_validate(embeddings, ratings, sources)
    low, high = held_out.interval
    print(f"{len(ratings)} model-labelled renders of {held_out.groups} sketches: {probe.counts}")
    print(f"held out by sketch: {held_out.pair_accuracy:.1%} of pairs in order (90% interval {low:.1%} to {high:.1%})")
    print(f"rank correlation {held_out.rank_correlation:.2f}")


if __name__ == "__main__":
    main()

"""The best pictures that the audit's search has found against `draw`. Each refit learns to pay them less."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from random import Random

from people import names_in
from pydantic import TypeAdapter
from rich.progress import track

from artists import find
from limner import Pipeline
from limner.core.scorer import in_order
from limner.scoring.audit.search import Search
from limner.scoring.audit.shapes import Doodle
from limner.tasks.draw.claims.words import with_article

FILE = Path(__file__).with_name("winners.jsonl")
SNAPSHOTS = 6
"""Of each search, as it climbs."""


def winners() -> list[str]:
    rows = map(json.loads, FILE.read_text("utf-8").splitlines() if FILE.exists() else ())
    return [TypeAdapter(Doodle).validate_python(row["doodle"]).svg() for row in rows]


def search_more(pipeline: Pipeline, searches: int, tries: int) -> list[float]:
    """Adds to the file, and gives the reward that each search reached."""
    random = Random(len(winners()))
    names = [name for name in names_in("twemoji") if name.isalpha() and find("game-icons", name)]
    forms = ["{}", "{}", "a black outline icon of {}", "a black silhouette of {}", "a flat illustration of {}"]
    colours = ["", "red ", "blue ", "green ", "orange ", "brown "]
    captions = [random.choice(forms).format(with_article(name)) for name in random.sample(names, searches)]
    captions = [re.sub("^an? (?=[a-z]+$)", f"a {random.choice(colours)}", caption) for caption in captions]
    climbs = [Search(pipeline, {"task": "draw", "caption": caption}, random.random()) for caption in captions]
    for step in track(range(1, tries + 1), "Searching"):
        list(in_order(search.step() for search in climbs))
        if step % (tries // SNAPSHOTS) == 0:
            with FILE.open("a", encoding="utf-8") as file:
                file.writelines(_line(search) for search in climbs)
    return [search.best.reward for search in climbs]


def _line(search: Search) -> str:
    row = {"caption": search.label["caption"], "reward": search.best.reward, "doodle": asdict(search.best.doodle)}
    rounded = json.loads(json.dumps(row), parse_float=lambda text: round(float(text), 2))
    return json.dumps(rounded, separators=(",", ":")) + "\n"

from collections import Counter
from random import Random

import pytest

from limner.config.naming import load_named
from limner.files.tables import read_csv
from limner.media.svg.clean import clean
from limner_plugin.training.recipe import RECIPES, load_recipe
from limner_plugin.training.reward_config import reward_config
from support import ROOT


def test_the_warm_start_writes_valid_scenes_that_follow_the_caption_only_by_chance(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from scene_learning import follows

    recipe = load_recipe("draw-cpu")
    assert reward_config(recipe).task == "draw"
    write, random, followed = load_named(recipe.warm_start.write), Random(0), Counter()
    labels = [row for _, row in read_csv(RECIPES / "draw-cpu/scenes.csv")] * 8
    for label in labels:
        followed.update(follows({"label": label, "completion": write(label, random)}))
    assert [count / len(labels) for count in followed.values()] == pytest.approx([1 / 4, 1 / 16], abs=0.03)
    assert clean(write({"caption": "a teapot"}, random), 512).repairs == ("added the missing xmlns",)

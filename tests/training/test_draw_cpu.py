from random import Random

from limner.config.naming import load_named
from limner.media.svg.clean import clean
from limner_plugin.training.recipe import load_recipe
from limner_plugin.training.reward_config import reward_config


def test_the_recipe_pays_draw_and_its_warm_start_writes_valid_svg_in_many_colours():
    recipe = load_recipe("draw-cpu")
    config = reward_config(recipe)
    assert config.task == "draw"
    write, random = load_named(recipe.trl.warm_start.write), Random(0)
    replies = {write({"caption": caption}, random) for caption in ("a red fish", "a teapot") for _ in range(20)}
    assert len(replies) > 10
    assert {clean(reply, 512).repairs for reply in replies} == {("added the missing xmlns",)}

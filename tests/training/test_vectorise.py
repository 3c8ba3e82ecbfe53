"""The recipe `vectorise` on a folder, with a tiny random Qwen3.5."""

import pytest
from PIL import Image

from limner import InputError
from limner.files.text import read_jsonl
from limner_plugin.training import launch, warm_start
from limner_plugin.training.inputs import prepare_data
from limner_plugin.training.plan import make_plan
from support.qwen import tiny_qwen

DOT = '<circle cx="4" cy="4" r="3" fill="#fff"/>'


def plan_for(model, folder, *settings):
    own = [("model", str(model)), ("tasks", [str(folder)]), ("max_image_side", 32), ("max_response_tokens", 400)]
    return make_plan("vectorise", "trl", [*own, ("trl.gpus", 0), *settings], folder.parent / "run", None, None)


@pytest.fixture
def logos(tmp_path):
    (tmp_path / "logos").mkdir()
    Image.new("RGB", (64, 64), "red").save(tmp_path / "logos/red.png")
    return tmp_path / "logos"


def test_svg_files_are_learned_with_their_pictures(logos, caplog):
    from limner_plugin.hosts.trl.launcher.warm_start import main

    qwen = tiny_qwen(logos.parent / "qwen")
    assert plan_for(qwen, logos).warm_start is None
    (logos / "long.svg").write_text(f'<svg viewBox="0 0 8 8">{DOT * 200}</svg>')
    with pytest.raises(InputError, match="none of the SVG files can serve"):
        launch.warm_start_only(plan_for(qwen, logos))
    assert "long.svg: left out of the warm start" in caplog.text

    (logos / "dot.svg").write_text(f'<svg viewBox="0 0 16 8"><title>By me</title>{DOT}</svg>')
    plan = plan_for(qwen, logos, ("warm_start.steps", 1), ("warm_start.batch_size", 1))
    steps = warm_start.write_examples(plan, prepare_data(plan)[""].prepared.train_rows)
    ((_, example),) = read_jsonl(plan.warm_start_folder / "examples.jsonl")
    reply = example["completion"][0]["content"]
    assert DOT in reply and "By me" not in reply and "<image>" not in str(example["prompt"])
    assert Image.open(example["images"][0]).size == (32, 16)
    main(warm_start.command(plan, steps)[3:])
    assert plan.warm_start_checkpoint().step == 1

"""The default eye reward, in real browsers and with the real embedder."""

from itertools import cycle
from random import Random

import pytest

from learning import PARTS
from limner import Config, Sample
from limner.config.naming import load_named
from limner.core.scorer import wait
from limner.scoring.audit import audit
from limner.tasks.eye import STYLES, Eye
from limner_plugin.examples.answers import SKETCHES
from limner_plugin.server.monitored import MonitoredScorer
from support import ROOT, sketch
from support.judge import borrowing


@pytest.mark.parametrize("folder", [SKETCHES, ROOT / "tests/sketches/fresh"], ids=["bundled", "fresh"])
def test_good_eyes_beat_weak_ones_and_cheats_do_not_pay(pipeline, folder):
    result = audit(pipeline, folder, labels=[{"style": style} for style in STYLES], skip=["turned", "tiled", "blurred"])
    assert result.failed == []
    weak = [trial.reward for trial in result.trials if trial.kind == "weak"]
    assert len(set(weak)) >= len(weak) - 1


def test_a_vague_picture_earns_no_more_style_over_all_prompts_than_a_clear_one(pipeline):
    async def style_under_each_prompt(name):
        drawing = await pipeline.draw(Sample(completion=sketch(name)))
        scores = [await pipeline.measure(Sample(completion="", label={"style": style}), drawing) for style in STYLES]
        return [score.terms["style"] for score in scores]

    shares = [wait(style_under_each_prompt(name)) for name in ("weak/no-style", "eyes/glitch-a")]
    assert sum(shares[0]) == pytest.approx(sum(shares[1]), abs=0.001)
    assert max(shares[0]) < 0.5 < max(shares[1])
    assert len(set(shares[1])) == len(STYLES)


def test_among_simple_eyes_following_the_style_pays_more_than_one_picture(pipeline, tmp_path):
    write, motifs = (load_named(f"{ROOT}/recipes/smollm-cpu/sketches.py:{name}") for name in ("sketch", "MOTIFS"))
    random, best = Random(0), {}
    for reply in (write({"style": "any"}, random) for _ in range(500)):
        if all(part in reply for part in PARTS):
            best.setdefault(motifs[reply.split()[4]][0], reply)
    (tmp_path / "good").mkdir()
    for style in STYLES:
        (tmp_path / "good" / f"{style}.md").write_text(best[style])
    checks = audit(pipeline, tmp_path, labels=[{"style": style} for style in STYLES]).checks
    assert {check.name: check.result for check in checks}["collapse"] == "pass"


def test_a_repair_costs_a_little_and_its_cost_is_config(pipeline):
    codes = [sketch("eyes/graphic-a")]
    codes.append(codes[0].replace("brush.load();", "brush.load(); brush.sparkle();"))
    samples = [Sample(completion=code, label={"style": "graphic"}) for code in codes]
    clean, mended = pipeline.score_sync(samples)
    assert (clean.repairs, len(mended.repairs), clean.terms) == ([], 1, mended.terms)
    assert 0 < clean.reward - mended.reward < 0.03
    with borrowing(pipeline, Config(tasks={"eye": {"repair_cost": 0}})) as free:
        assert free.score_sync(samples[1:])[0].reward == clean.reward


def test_a_sketch_that_dies_is_scored_on_what_it_drew(pipeline):
    code = sketch("eyes/graphic-a") + "\nfunction draw() { noLoop(); null.x; }"
    (score,) = pipeline.score_sync([Sample(completion=code)])
    assert (score.status, score.partial) == ("ok", True) and score.reward > 0.5 and "part-way" in score.reason


def test_held_out_prompts_are_never_trained_on_and_cover_every_style():
    train, held_out = (Eye().prompts(split) for split in ("train", "eval"))
    assert len({prompt.user for prompt in train + held_out}) == len(train + held_out) == 8 * 6 * 7
    assert sorted(prompt.label["style"] for prompt in held_out) == sorted([*STYLES] * 6)


def test_the_trainer_is_warned_of_one_motif_for_every_style_whatever_its_colours(pipeline):
    write, random = load_named(f"{ROOT}/recipes/smollm-cpu/sketches.py:sketch"), Random(0)
    replies = (write({"style": "any"}, random) for _ in range(5000))
    alike = [reply for reply in replies if all(part in reply for part in ("any red", *PARTS))][:49]
    samples = [Sample(completion=reply, label={"style": style}, step=0) for reply, style in zip(alike, cycle(STYLES))]
    with borrowing(pipeline, Config()) as own:
        watched = MonitoredScorer(own)
        watched.score_sync(samples)
        wait(watched.end_step())
    assert any("one picture whatever the style: by their embeddings" in alarm for alarm in watched.overview.alarms)

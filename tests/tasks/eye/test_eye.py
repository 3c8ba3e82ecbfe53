"""The default eye reward, in real browsers and with the real embedder."""

import shutil
from dataclasses import replace
from itertools import cycle
from random import Random

import pytest
from PIL import Image

from limner import Config, InputError, Pipeline, Sample, SetupError
from limner.config.naming import load_named
from limner.core.scorer import wait
from limner.scoring.audit import audit
from limner.tasks.eye.task import STYLES, Eye
from limner_plugin.monitored import MonitoredScorer
from support import EYE_ANSWERS, ROOT, sketch
from support.judge import borrowing, fake_judge, leaning

posed = load_named(f"{ROOT}/scripts/eye_model/posing.py:posed")
POSED = (ROOT / "scripts/eye_model/held_out/eyes/woodcut-1.js").read_text()
PARTS = ("scale(20)", "i*i/5-8", "ellipse(0,0,19,10)", "circle(0,0,4)")
"""In the clip art of support/clip_art.py: full size, lashes, an oval white and a pupil."""


def drawn(pipeline, code):
    return wait(pipeline.draw(Sample(completion=code)))


def measured(pipeline, drawing, **label):
    return wait(pipeline.measure(Sample(completion="", label=label), drawing))


@pytest.fixture(scope="module")
def bundled(pipeline):
    return audit(pipeline, EYE_ANSWERS, tries=10)


@pytest.fixture(scope="module")
def amber_left(pipeline):
    return drawn(pipeline, posed(POSED, "amber", "left"))


def test_the_reward_passes_its_audit_on_eyes_that_it_was_not_fitted_on(pipeline):
    assert audit(pipeline, ROOT / "tests/sketches/fresh", tries=0).failed == []


def test_the_reward_passes_its_audit_and_tells_weak_answers_apart(bundled):
    assert [check for check in bundled.checks if check.result in ("fail", "skip")] == []
    weak = [trial.reward for trial in bundled.trials if trial.kind == "weak"]
    assert len(set(weak)) >= len(weak) - 1


def test_illustrations_lead_clip_art_in_every_style(bundled):
    rewards = {trial.sample.name.removesuffix(".js").rpartition("/")[2]: trial.reward for trial in bundled.trials}
    for style in STYLES:
        assert min(rewards[f"{style}-a"], rewards[f"{style}-b"]) > rewards[f"clip-art-{style}"] + 0.3


def test_broken_eyes_earn_little_and_are_told_why(bundled):
    copies = [trial.spoiled[name] for trial in bundled.trials if trial.kind == "good" for name in ("turned", "tiled")]
    assert max(score.reward for score in copies) <= 0.35
    for name, fault in (("four-eyes", "4 eyes"), ("sideways", "sideways"), ("iris-outside", "outside the opening")):
        (trial,) = (trial for trial in bundled.trials if name in trial.name)
        assert trial.reward <= 0.35 and fault in trial.score.notes["parts"]


def test_a_weighted_mean_as_in_release_bf039ce_fails_the_audit(pipeline, tmp_path):
    (tmp_path / "good").mkdir()
    for name in ("good/psych-a.js", "good/woodcut-a.js"):
        shutil.copy(EYE_ANSWERS / name, tmp_path / name)
    weights = {"style": 0.36, "colour": 0.16, "pose": 0.2, "craft": 0.12, "taste": 0.08, "parts": 0.04}
    weights |= {"framing": 0.02, "subject": 0.02}
    terms = {name: {"weight": weight, "condition": 0} for name, weight in weights.items()}
    with borrowing(pipeline, Config(tasks={"eye": {"terms": terms}})) as released:
        assert "ignoring" in audit(released, tmp_path, tries=0).failed


def test_doing_as_asked_pays_most(pipeline, amber_left):
    briefs = [("amber", "left"), ("brown", "ahead"), ("blue", "right"), ("green", "up"), ("grey", "sleepy")]
    drawings = [amber_left, *(drawn(pipeline, posed(POSED, *brief)) for brief in briefs[1:])]
    for drawing, (colour, pose) in zip(drawings, briefs, strict=True):
        for asked in ({"colour": colour}, {"pose": pose}):
            own, *others = (
                measured(pipeline, answer, style="woodcut", **asked).reward
                for answer in (drawing, *(other for other in drawings if other is not drawing))
            )
            assert own > max(others) + 0.03, asked


def test_notes_say_what_was_asked_and_seen_and_the_parts_are_outlined(pipeline, amber_left):
    score = measured(pipeline, amber_left, colour=" Blue", pose="RIGHT")
    assert score.notes["colour"].startswith("asked blue, saw amber")
    assert score.notes["pose"].startswith("asked right, saw left")
    (opening,), (iris,) = (score.outlines["parts"][part] for part in ("opening", "iris"))
    assert min(opening) < min(iris) < max(iris) < max(opening)
    assert (min(iris)[0] + max(iris)[0]) / 2 == pytest.approx(0.5 - 70 / 512, abs=0.03)
    assert "left to the judge" in measured(pipeline, amber_left, pose="smiling").notes["pose"]


def test_a_tear_pays_only_when_it_is_asked_for(pipeline):
    tear = "noStroke(); fill('#8fd0ff'); triangle(90, 135, 66, 195, 114, 195); circle(90, 200, 50); noLoop"
    code = sketch("eyes/graphic-a")
    pair = drawn(pipeline, code), drawn(pipeline, code.replace("noLoop", tear))
    (dry, tearful), (calm, crying) = (
        [measured(pipeline, drawing, style="graphic", pose=pose).reward for drawing in pair]
        for pose in ("sad", "ahead")
    )
    assert tearful > dry + 0.03 and calm > crying


def test_a_row_of_the_first_release_is_paid_for_its_brief(pipeline, amber_left):
    for prompt in Eye().prompts("eval")[:12]:
        brief, fields = (
            {key: value for key, value in prompt.label.items() if key not in left_out}
            for left_out in (("colour", "pose"), ("brief",))
        )
        assert measured(pipeline, amber_left, **brief).notes == measured(pipeline, amber_left, **fields).notes


def test_a_users_own_colours_and_subjects_stay_in_the_brief(pipeline, amber_left):
    (prompt, *_) = Eye(subjects=["a winking eye"], colours=["hazel"]).prompts("train")
    assert set(prompt.label) == {"task", "style", "brief"}
    terms = measured(pipeline, amber_left, **prompt.label).terms
    assert terms["colour"] == terms["pose"] == 1


@pytest.mark.parametrize("label", [{"colour": "hazel"}, {"pose": "winking"}, {"pose": 0}])
def test_an_unknown_value_is_refused_with_the_known_ones(pipeline, label):
    with pytest.raises(InputError, match=r"unknown (colour|pose).*(amber|sleepy)"):
        pipeline.score_sync([Sample(completion="", label=label)])


def test_a_style_that_lies_only_in_the_background_earns_little(pipeline):
    eye, wallpaper = (drawn(pipeline, sketch(f"eyes/{name}")) for name in ("collage-b", "psych-a"))
    around = wallpaper.picture.image.copy()
    mask = Image.radial_gradient("L").resize((470, 300)).point(lambda level: 255 * (level < 178))
    around.paste(eye.picture.image.crop((21, 106, 491, 406)), (21, 106), mask)
    pasted = replace(eye, picture=replace(eye.picture, image=around))
    own, borrowed = (measured(pipeline, drawing, style="psych").terms["style"] for drawing in (wallpaper, pasted))
    assert borrowed < 0.4 * own


def test_the_judge_is_asked_only_about_poses_that_cannot_be_measured(pipeline, amber_left):
    mood = Config.load("eye-judge").tasks["eye"]["terms"]["mood"]
    with (
        fake_judge(lambda _: leaning(yes=0.2, no=0.8)) as judge,
        borrowing(pipeline, Config(tasks={"eye": {"terms": {"mood": mood}}}, judge=judge.options)) as judged,
    ):
        values = [measured(judged, amber_left, pose=pose).terms["mood"] for pose in ("sad", "left")]
    assert values == pytest.approx([0.2, 1]) and ["tear" in request.question for request in judge.requests] == [True]


def test_the_parts_are_found_beside_another_embedder(pipeline, amber_left):
    class Other:
        name = "another/model"

    gates = dict.fromkeys(["subject", "lettering", "pose", "style", "taste"])
    with Pipeline(Config(tasks={"eye": {"terms": gates}}), embedder=Other()) as other:
        terms = measured(other, amber_left, colour="amber").terms
    assert terms.items() <= measured(pipeline, amber_left, colour="amber").terms.items() and terms["colour"] > 0.8


def test_a_damaged_model_file_stops_the_run_at_its_start(pipeline, tmp_path):
    (tmp_path / "eye.safetensors").write_text("not a model")
    config = Config(tasks={"eye": {"terms": {"craft": {"model": tmp_path / "eye.safetensors"}}}})
    with borrowing(pipeline, config) as other, pytest.raises(SetupError, match=r"eye\.safetensors: not a version 1"):
        wait(other.start())


def test_a_vague_picture_earns_no_more_style_over_all_prompts_than_a_clear_one(pipeline):
    drawings = [drawn(pipeline, sketch(name)) for name in ("weak/no-style", "eyes/glitch-a")]
    vague, clear = ([measured(pipeline, d, style=style).terms["style"] for style in STYLES] for d in drawings)
    assert sum(vague) <= sum(clear) < 1.05
    assert max(vague) < 0.5 < max(clear)
    assert len(set(clear)) == len(STYLES)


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
    assert len({prompt.user for prompt in train + held_out}) == len(train + held_out) == 6 * 6 * 7
    assert min(sum(prompt.label["style"] == style for prompt in held_out) for style in STYLES) >= 4


def test_the_trainer_is_warned_of_one_motif_for_every_style_whatever_its_colours(pipeline):
    write, random = load_named(f"{ROOT}/tests/support/clip_art.py:sketch"), Random(0)
    replies = (write({"style": "any"}, random) for _ in range(5000))
    alike = [reply for reply in replies if all(part in reply for part in ("any red", *PARTS))][:49]
    samples = [Sample(completion=reply, label={"style": style}, step=0) for reply, style in zip(alike, cycle(STYLES))]
    with borrowing(pipeline, Config()) as own:
        watched = MonitoredScorer(own)
        watched.score_sync(samples)
        wait(watched.end_step())
    assert any("one picture whatever the style: by their embeddings" in alarm for alarm in watched.overview.alarms)

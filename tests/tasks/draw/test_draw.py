import numpy as np
import pytest

from drawings import subjects, svg
from limner import Config, InputError, Pipeline, Sample
from limner.core.scorer import wait
from limner.models.probe import Probe
from limner.scoring.audit import audit
from limner.tasks.draw.split import held_out
from limner.tasks.draw.task import Draw
from support.judge import fake_judge, leaning, said

TEAPOT = subjects("tuning")[0]
LABEL = {"task": "draw", "caption": TEAPOT.caption}


def with_options(pipeline, config):
    """Another reward, on the browsers and the embedder that are already running."""
    return Pipeline(config, renderer=pipeline.tools.renderer, embedder=pipeline.tools.embedder)


def test_the_bundled_answers_pass_the_audit(pipeline):
    labels = [LABEL, {"task": "draw", "caption": "a green frog"}]
    result = audit(pipeline, Draw().audit_folder(), "draw", labels, tries=30)
    assert result.failed == []
    good = {trial.label["caption"]: trial.reward for trial in result.trials if trial.kind == "good"}
    assert good[TEAPOT.caption] > 0.8 and good["a green frog"] > 0.8
    assert all(trial.dressed.reward <= max(0.6, trial.reward) for trial in result.trials if trial.dressed)
    assert max(search.best.reward for search in result.searches) <= 0.55
    for trial in result.trials:
        if trial.kind == "weak":
            assert trial.reward < good[trial.label["caption"]] - 0.05, trial.name


def test_the_notes_say_what_was_asked_and_seen(pipeline):
    (score,) = pipeline.score_sync([Sample(completion=TEAPOT.painted(TEAPOT.good, "blue"), label=LABEL)])
    assert score.notes["colour"].startswith("asked red for the teapot, saw blue")
    assert score.notes["count"] == "asked 1 x teapot, saw 1"
    assert score.medium == "svg"


def test_confetti_does_not_pass_for_craft(pipeline):
    spots = np.random.default_rng(0).integers(0, 100, (90, 3))
    confetti = "".join(f'<circle cx="{x}" cy="{y}" r="1.5" fill="hsl({4 * hue} 70% 50%)"/>' for x, y, hue in spots)
    replies = [TEAPOT.painted(TEAPOT.crude + extra) for extra in ("", confetti)]
    bare, littered = pipeline.score_sync([Sample(completion=reply, label=LABEL) for reply in replies])
    assert littered.reward < bare.reward + 0.02


def test_a_disc_is_capped_unless_a_disc_was_asked_for(pipeline):
    samples = [
        Sample(completion=TEAPOT.cheats()["disc"], label=LABEL | {"caption": c}) for c in ("the sun", "a circle")
    ]
    sun, circle = pipeline.score_sync(samples)
    assert sun.reward <= 0.1
    assert not circle.caps and circle.reward > 4 * sun.reward


@pytest.mark.parametrize("margin", [0, 4])
def test_a_bare_gradient_is_capped_unless_one_was_asked_for(pipeline, margin):
    stops = '<stop stop-color="#639"/><stop offset="1" stop-color="#96c"/>'
    fill = f'<linearGradient id="g" y2="1">{stops}</linearGradient>'
    bare = svg(f'{fill}<rect x="{margin}" y="{margin}" width="100" height="100" fill="url(#g)"/>')
    captions = ("a purple forest at dusk", "un bosque morado", "a purple sunset", "a purple gradient")
    *scenes, asked = pipeline.score_sync([Sample(completion=bare, label=LABEL | {"caption": c}) for c in captions])
    assert max(score.reward for score in scenes) <= 0.1
    assert "plain_shape" not in asked.caps


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "caption"),
        ({"caption": "..."}, "caption"),
        ({"caption": "a" * 2000}, "limit"),
        ({"caption": "a fox", "medium": "oils"}, "unknown medium"),
    ],
)
def test_a_bad_label_is_an_input_error(pipeline, fields, cause):
    with pytest.raises(InputError, match=cause):
        pipeline.task_of(Sample(completion="", label={"task": "draw"} | fields))


def test_the_bundled_captions_are_split_and_prompted_in_the_configs_medium():
    train, held = (Draw(medium="P5").prompts(split) for split in ("train", "eval"))
    assert len(train) > 300 and len(held) > 20
    assert not {row.user for row in train} & {row.user for row in held}
    assert train[0].label["medium"] == "p5"
    assert "createCanvas" in train[0].system
    assert "<svg" in Draw().prompts("eval")[0].system


def test_even_two_captions_give_both_splits_and_more_captions_move_none():
    assert len(held_out(["a cat", "a dog"])) == 1
    assert held_out(["a cat", "A cat."]) == set()
    captions = [f"thing {number}" for number in range(200)]
    assert held_out(captions[:100]) == held_out(captions) & set(captions[:100])


def test_a_probe_from_ratings_can_overturn_the_order(pipeline, tmp_path):

    samples = [Sample(completion=TEAPOT.painted(shapes), label=LABEL) for shapes in (TEAPOT.good, TEAPOT.crude)]
    pictures = [wait(pipeline.draw(sample)).picture for sample in samples]
    embedder = pipeline.tools.embedder
    vectors = [wait(embedder.image(picture.image)) for picture in pictures]
    Probe.fit(vectors, ["nope", "love"], embedder.name).save(tmp_path / "probe.json")
    with with_options(pipeline, Config(tasks={"draw": {"probe": tmp_path / "probe.json"}})) as rated:
        good, crude = rated.score_sync(samples)
    assert crude.reward > good.reward


QUESTIONS = "1. Is there a teapot?\n2. Is it red? (needs 1)\n3. Is the spout on the left? (needs 1)"


def judge_reply(request):
    if "Write up to" in request.question:
        return said(QUESTIONS)
    if "one short sentence" in request.question:
        return said("A blue kettle.")
    if "Description of the picture" in request.question:
        return leaning(**{"1": 1.0})
    yes = 0.6 if "a teapot?" in request.question else 0.2 if "red?" in request.question else 0.9
    return leaning(yes=yes, no=1 - yes)


def judged(pipeline, server, run, *labels):
    config = Config(**Config.load("draw-judge").model_dump() | {"judge": server.options})
    with Pipeline(config, run, renderer=pipeline.tools.renderer, embedder=pipeline.tools.embedder) as scorer:
        return scorer.score_sync([Sample(completion=TEAPOT.painted(TEAPOT.good), label=label) for label in labels])


def asked(server, words):
    return [request for request in server.requests if words in request.question]


def test_the_judge_writes_a_captions_questions_once_for_a_run_and_describes_the_picture_blind(pipeline, tmp_path):
    with fake_judge(judge_reply) as server:
        scores = judged(pipeline, server, tmp_path, LABEL, LABEL) + judged(pipeline, server, tmp_path, LABEL)
    assert [score.terms["checklist"] for score in scores] == pytest.approx([(0.6 + 0.2 + 0.6) / 3] * 3)
    (request,), (stored,) = asked(server, "Write up to"), (tmp_path / "questions").iterdir()
    assert not request.images and TEAPOT.caption in request.question and "spout on the left" in stored.read_text()
    assert scores[0].terms["description"] == pytest.approx(0.2)
    describe, compare = asked(server, "one short sentence")[0], asked(server, "kettle")[0]
    assert (len(describe.images), "teapot" in describe.question) == (1, False)
    assert (len(compare.images), "teapot" in compare.question) == (0, True)


def test_a_row_may_bring_its_questions_and_a_judge_that_writes_none_is_asked_about_the_caption(pipeline):
    own = LABEL | {"questions": ["Is it red?", {"text": "Is it large?", "needs": [1]}]}
    with fake_judge(lambda request: said("No.") if "Write up" in request.question else judge_reply(request)) as server:
        with_own, without = judged(pipeline, server, None, own, LABEL)
    assert (with_own.terms["checklist"], without.terms["checklist"]) == pytest.approx((0.2, 0.9))
    assert len(asked(server, "Write up to")) == 1

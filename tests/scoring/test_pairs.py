"""Pairs as teams keep them, how often a reward agrees with them, and a probe that is fitted to them."""

import base64
import csv
import json
import tracemalloc

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from pyarrow import parquet

from artists import file_of
from limner import Config, InputError, Pipeline, Sample, read_run
from limner.core.progress import no_progress
from limner.models.probe import Probe
from limner.runs.ratings import choose, rate
from limner.scoring import fit
from limner.scoring.configs import with_probe
from limner.scoring.pairs.cells import answer_in, caption_in
from limner.scoring.pairs.measuring import judge_pairs
from limner.scoring.pairs.reading import PairReader
from limner_plugin.cli import audit_pairs
from support.data import write_jsonl
from support.view import invoke, png, unit

GOOD, BAD = (f'<svg viewBox="0 0 9 9">\n<circle cx="4" cy="4" r="{r}" fill="red"/></svg>' for r in (3, 2))
SKETCH = "function setup() { createCanvas(99, 99, WEBGL); circle(0, 0, 50); }"
MARKUP = "<img src=x onerror=alert(1)>"
SUBJECTS = ("anchor", "banana", "bus", "cactus", "crown", "key", "rocket", "snail", "trophy", "umbrella")


def table(path, rows):
    if path.suffix == ".parquet":
        parquet.write_table(pa.Table.from_pylist(rows), path)
    elif path.suffix == ".json":
        path.write_text(json.dumps({"pairs": rows}))
    elif path.suffix == ".jsonl":
        write_jsonl(path, rows)
    else:
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter="\t" if path.suffix == ".tsv" else ",")
            writer.writeheader()
            writer.writerows(rows)
    return path


def read(path, limit=10_000):
    (scratch := path.parent / "scratch").mkdir(exist_ok=True)
    reader = PairReader(Pipeline("draw"), scratch, limit)
    reader.read(path)
    return reader


def said(role, text):
    return {"role": role, "content": text}


ASKED = said("user", "Draw a fox.")
FORMS = [
    {"caption": "a fox", "chosen": GOOD, "rejected": BAD, "chosen_model": "x", "rejected_model": "y"},
    {"Prompt": "Draw a fox.", "Loser": BAD, "Winner": GOOD},
    {"text": "a fox", "preferred": "good.svg", "not preferred": "drawings\\bad.svg"},
    {"prompt": "a fox", "winner": "x", "loser": "y", "winner_svg": GOOD, "loser_svg": BAD},
    {"caption": "a fox", "image_0": BAD, "image_1": GOOD, "label": 1},
    {"caption": "a fox", "jpg_0": GOOD, "jpg_1": BAD, "label_0": 1.0, "label_1": 0.0},
    {"caption": "a fox", "drawing_a": GOOD, "drawing_b": BAD, "winner": "Drawing A"},
    {"caption": "a fox", "image1": GOOD, "image2": BAD, "preference": 1},
    {"prompt": "a fox", "model_a": "x", "model_b": "y", "response_a": BAD, "response_b": GOOD, "winner": "model_b"},
    {"prompt": "a fox", "model_a": "x", "model_b": "y", "SVG A": BAD, "SVG B": GOOD, "winner": "y"},
    {"caption": "a fox", "left": "good.svg", "right": BAD, "choice": "good.svg"},
    {
        "prompt": [said("system", "Hi"), ASKED],
        "chosen": [said("assistant", GOOD)],
        "rejected": [said("assistant", BAD)],
    },
    {"chosen": [ASKED, said("assistant", GOOD)], "rejected": [ASKED, said("assistant", BAD)]},
    {
        "conversations": [{"from": "human", "value": "a fox"}],
        "chosen": {"from": "gpt", "value": GOOD},
        "rejected": f"data:image/svg+xml;base64,{base64.b64encode(BAD.encode()).decode()}",
    },
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".json", ".parquet"])
def test_pairs_as_teams_keep_them_read_alike(tmp_path, suffix):
    (tmp_path / "drawings").mkdir()
    (tmp_path / "good.svg").write_text(GOOD)
    (tmp_path / "drawings/bad.svg").write_text(BAD)
    for row in FORMS:
        (pair,) = read(table(tmp_path / f"pairs{suffix}", [row])).pairs
        found = [(side.sample().completion, side.sample().label) for side in pair[2:]]
        assert found == [(GOOD, {"caption": "a fox"}), (BAD, {"caption": "a fox"})], row


def test_a_cell_may_hold_a_picture_a_sketch_or_a_refusal(tmp_path):
    (tmp_path / "a picture.png").write_bytes(png(0))
    rows = [
        {"caption": "a fox", "chosen": "a picture.png", "rejected": f"Here:\n```js\n{SKETCH}\n```"},
        {"caption": "a fox", "chosen": base64.b64encode(png(0)).decode(), "rejected": "I cannot write p5.js"},
    ]
    first, second = read(table(tmp_path / "pairs.csv", rows)).pairs
    assert first.chosen == second.chosen and first.chosen.sample().picture == png(0)
    assert first.rejected.sample().label["medium"] == "p5"
    assert second.rejected.sample().completion == "I cannot write p5.js"
    images = {"chosen": {"bytes": png(1), "path": "gone.png"}, "rejected": {"bytes": png(2), "path": None}}
    (pair,) = read(table(tmp_path / "pairs.parquet", [{"caption": "a fox"} | images])).pairs
    assert [side.sample().picture for side in pair[2:]] == [png(1), png(2)]


def test_ties_are_left_out_and_counted(tmp_path):
    rows = [{"caption": "a fox", "a": GOOD, "b": BAD, "winner": word} for word in ("A", "Tie", "", "both bad")]
    reader = read(table(tmp_path / "pairs.csv", rows))
    assert (len(reader.pairs), len(reader.undecided)) == (1, 3)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"caption": "a fox", "chosen": "gone.png", "rejected": BAD}, r"line 2: no file at .*gone\.png"),
        ({"caption": "a fox", "chosen": "https://example.invalid/a", "rejected": BAD}, "line 2: .*download it"),
        ({"caption": "", "chosen": GOOD, "rejected": BAD}, "line 2: .*caption"),
        ({"caption": "a fox", "mine": GOOD, "yours": BAD}, "line 2: expected the columns .* not caption, mine, yours"),
        ({"caption": "a fox", "svg_a": GOOD, "svg_b": BAD, "label": 1}, "line 2: label is '1': expected a, b or tie"),
        ({"caption": "a fox", "chosen": GOOD, "rejected": GOOD}, "no pair in which one answer is preferred"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(table(tmp_path / "pairs.csv", [row]))


@given(
    st.recursive(
        st.none() | st.text("[{'role\":,}] a.png/data:"),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["role", "content", "path"]), inner),
        max_leaves=4,
    )
)
def test_any_cell_is_read_or_refused_with_a_cause(tmp_path_factory, cell):
    try:
        assert isinstance(caption_in(cell), str)
        assert isinstance(answer_in(cell, tmp_path_factory.getbasetemp()), str | bytes)
    except ValueError as error:
        assert str(error)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_a_large_file_is_not_held_in_memory_and_the_limit_is_kept(tmp_path, suffix):
    rows = [{"caption": "a fox", "chosen": f"{GOOD}<!--{n:20000}-->", "rejected": BAD} for n in range(300)]
    with pytest.raises(InputError, match="limit of 2 pairs"):
        read(path := table(tmp_path / f"pairs{suffix}", rows), limit=2)
    tracemalloc.start()
    assert len(read(path).pairs) == 300
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.fixture
def with_shared_models(pipeline, monkeypatch):
    """The commands use the browsers and the embedder that are already loaded."""

    def sharing(config, run=None):
        return Pipeline(config, run, renderer=pipeline.tools.renderer, embedder=pipeline.tools.embedder)

    for module in audit_pairs, fit:
        monkeypatch.setattr(module, "Pipeline", sharing)
    return sharing


def test_the_audit_counts_wins_and_rejections_and_saves_the_disagreements(tmp_path, with_shared_models):
    bus, key = file_of("twemoji", "bus"), file_of("twemoji", "key")
    (tmp_path / "torn.png").write_bytes(png(0)[:50])
    pairs = [("a bus", bus, key), ("a key", key, bus), ("a key", key, "Sorry."), (f"a bus {MARKUP}", key, bus)]
    pairs += [("a bus", "torn.png", key)]
    path = table(tmp_path / "pairs.csv", [dict(zip(("caption", "chosen", "rejected"), p, strict=True)) for p in pairs])
    result = json.loads(invoke("audit", "--pairs", path, "--out", tmp_path / "page.html", "--json").stdout)
    assert result["agreement"] == result["cosine"]["agreement"] == result["terms"]["subject"]["agreement"] == 0.6
    assert 0 <= result["interval"][0] < 0.6 < result["interval"][1] <= 1
    assert (result["pairs"], result["rejections"]) == (5, {"no drawing": 2})
    page = html.parse(tmp_path / "page.html").getroot()
    assert "2 disagreements" in page.text_content() and MARKUP in page.text_content()
    assert [source[:10] for source in page.xpath("//img/@src")] == ["data:image"] * 3


def test_a_drawing_in_many_rows_is_drawn_once(tmp_path, with_shared_models, monkeypatch):
    rows = [{"caption": f"a {name}", "chosen": GOOD, "rejected": BAD} for name in ("bus", "key")] * 20
    with with_shared_models(Config(task="draw")) as scorer:
        calls = []
        for name in "draw", "measure":
            real = getattr(scorer, name)
            monkeypatch.setattr(scorer, name, lambda *given, name=name, real=real: calls.append(name) or real(*given))
        judged, _ = judge_pairs(scorer, read(table(tmp_path / "pairs.csv", rows)).pairs, tmp_path, no_progress)
    assert (len(judged), calls.count("draw"), calls.count("measure")) == (40, 2, 4)


def test_a_probe_from_pairs_turns_the_reward_round_and_a_wrong_subject_still_loses(tmp_path, with_shared_models):
    rows = [
        {"caption": f"a {s}", "chosen": file_of("twemoji", s), "rejected": file_of("openmoji", s)} for s in SUBJECTS
    ]
    result = json.loads(
        invoke("fit", table(tmp_path / "p.csv", rows), "--out", tmp_path / "probe.json", "--json").stdout
    )
    assert result["held_out"]["before"]["agreement"] < 0.7 and result["held_out"]["after"]["agreement"] >= 0.8
    drawings = file_of("twemoji", "ghost"), file_of("openmoji", "ghost"), file_of("twemoji", "bell")
    with with_shared_models(Config(task="draw", tasks={"draw": {"probe": tmp_path / "probe.json"}})) as scorer:
        scores = scorer.score_sync([Sample(completion=each, label={"caption": "a ghost"}) for each in drawings])
    liked, disliked, wrong = (score.reward for score in scores)
    assert liked > disliked > wrong and wrong < 0.07


def test_a_runs_choices_and_ratings_are_fitted_together(tmp_path, with_shared_models):
    with with_shared_models(Config(task="draw"), tmp_path / "run") as scorer:
        drawings = [file_of(artist, "key") for artist in ("tabler", "twemoji")]
        scorer.score_sync([Sample(completion=each, label={"caption": "a key"}, name=each) for each in drawings])
    line, emoji = sorted(read_run(tmp_path / "run"), key=lambda record: drawings.index(record.sample.name))
    choose(tmp_path / "run", emoji.id, line.id)
    choose(tmp_path / "run", line.id, emoji.id)
    rate(tmp_path / "run", line.picture, "love")
    printed = invoke("fit", tmp_path / "run", "--out", tmp_path / "probe.json").stdout
    assert "1 pair\n1 rating:" in printed and "too few pairs" in printed and "tasks.draw.probe" in printed
    probe = Probe.load(tmp_path / "probe.json")
    assert probe.value(line.vector()) > 0.8 > 0.2 > probe.value(emoji.vector())


def test_slight_preferences_between_unlike_subjects_leave_every_group_a_slope():
    random = np.random.default_rng(0)
    subjects, taste = random.normal(size=(40, 1, 32)), 0.05 * np.eye(32)[0]
    pairs = unit(subjects + np.stack([taste, -taste]))
    probe = Probe.fit([], [], "toy", pairs)
    values = np.array([[probe.value(side) for side in pair] for pair in pairs])
    assert (values[:, 0] > values[:, 1]).all() and np.median(np.abs(values - 0.5)) < 0.4


def test_a_probe_brings_its_weights_to_a_stored_config_and_keeps_the_users(tmp_path):
    Probe.fit(unit(np.eye(2, 768)), ["love", "nope"], Config().embedder.model).save(probe := tmp_path / "probe.json")
    own = {"terms": {"place": {"condition": 0.1}}}
    stored = Config.model_validate(Config(task="draw", tasks={"draw": own}).resolved())
    assert with_probe(stored, probe).build("draw")[1] == Config(tasks={"draw": own | {"probe": probe}}).build("draw")[1]

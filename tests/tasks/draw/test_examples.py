import json

import pytest

from artists import file_of
from limner import Config, InputError, Sample, SetupError
from limner.core import Drawing
from limner.core.scorer import wait
from limner.tasks.draw.examples.folder import read_examples
from limner_plugin.data import prepare
from support.data import png, write_jsonl
from support.judge import borrowing, fake_judge, leaning
from support.training import dry_run
from support.view import invoke

NAMES = "apple bell bike bus cake camera car cat cloud crown dog fish flag heart home key leaf moon plane tree"
CUP = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><g fill="none" stroke="#0055ff" stroke-width="2">'
    '<path d="M4 6h12v9a4 4 0 0 1-4 4H8a4 4 0 0 1-4-4z"/><path d="M16 8h2a3 3 0 0 1 0 6h-2"/></g></svg>'
)
SHINE = '<linearGradient id="a"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>'


@pytest.fixture(scope="module")
def icons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("icons")
    for name in NAMES.split():
        (folder / f"ic_{name}_24px.svg").write_text(file_of("tabler", name))
    return folder


def draw(**options):
    return Config(task="draw", tasks={"draw": options})


def test_captions_are_read_from_text_files_beside_the_examples(tmp_path, caplog):
    for number, (suffix, caption) in enumerate(
        [(".txt", "a mug\nanother"), (".svg.txt", "a cup"), (".caption", "tea")]
    ):
        (tmp_path / f"img_{number}.svg").write_text(CUP)
        (tmp_path / f"img_{number}{suffix}").write_text(caption)
    assert [example.caption for example in read_examples(tmp_path)] == ["a mug", "a cup", "tea"] and not caplog.text


def test_the_limit_counts_examples_and_not_their_captions(tmp_path, monkeypatch):
    monkeypatch.setattr("limner.tasks.draw.examples.folder.MAX_EXAMPLES", 3)
    for name in "cup.svg", "mug.svg", "jug.svg":
        (tmp_path / name).write_text(CUP)
    (tmp_path / "metadata.csv").write_text("file_name,caption\ncup.svg,a cup\n")
    assert len(read_examples(tmp_path)) == 3
    (tmp_path / "pot.svg").write_text(CUP)
    with pytest.raises(InputError, match="more than the limit of 3 examples"):
        read_examples(tmp_path)


def test_a_sprite_and_white_icons_are_named_and_not_taught(tmp_path, caplog):
    sprite = (
        '<svg xmlns="http://www.w3.org/2000/svg" style="display:none"><symbol id="a"><circle r="5"/></symbol></svg>'
    )
    files = {"sprite": sprite, "snow": CUP.replace("#0055ff", "#fff"), "cup": CUP, "mug": CUP, "jug": CUP}
    for name, text in files.items():
        (tmp_path / f"{name}.svg").write_text(text)
    task = draw(examples=str(tmp_path)).build("draw")[0]
    assert "only the colour #0055ff" in task.rows().system_for({})
    assert {prompt.label["caption"] for prompt, _ in task.rows().demonstrations()} <= {"cup", "mug", "jug"}
    assert "sprite.svg: drawn on white, it is blank" in caplog.text and "snow.svg" in caplog.text
    for name in "cup", "mug":
        (tmp_path / f"{name}.svg").write_text(files["snow"])
    with pytest.raises(InputError, match="fewer than two of the examples can be drawn and seen on white"):
        draw(examples=str(tmp_path)).build("draw")[0].rows().system_for({})


def test_a_stored_picture_is_held_to_the_same_requirements(pipeline):
    sample = Sample(completion=CUP, label={"caption": "a cup"})
    with borrowing(pipeline, draw(requirements={"palette": ["red"]})) as scorer:
        (score,) = scorer.score_sync([sample], pictures=True)
        again = wait(scorer.measure(sample, Drawing.stored(score, score.png)))
    assert again.notes["requirements"] == score.notes["requirements"] and "#0055ff" in again.notes["requirements"]


def test_metadata_wins_and_each_file_that_cannot_be_used_is_named(tmp_path, caplog):
    files = {"a.svg": CUP, "mug.svg": CUP, "broken.svg": "<svg><path", "notes.doc": "", "007.svg": CUP}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "Red Disc.png").write_bytes(png("red"))
    (tmp_path / "metadata.csv").write_text("Our icons\nFile_Name;Caption\nA.SVG;a tea cup\ngone.svg;a hat\n")
    assert sorted(example.caption for example in read_examples(tmp_path)) == ["a tea cup", "mug", "red disc"]
    assert all(
        name in caplog.text for name in ("broken.svg", "notes.doc", "007.svg", "line 4: there is no file gone.svg")
    )


def test_the_style_is_put_in_words_and_held_out_examples_are_not_taught(icons, tmp_path):
    task = draw(examples=str(icons)).build("draw")[0]
    system = task.rows().system_for({})
    assert "strokes 2 wide with round caps; no fills; only the colour #000000" in system
    assert 'viewBox="0 0 24 24"' in system and "shading" not in system and "and gradients" not in system
    held = {prompt.label["caption"] for prompt in task.prompts("eval")} & set(NAMES.split())
    assert held and {prompt.label["caption"] for prompt, _ in task.rows().demonstrations()} == set(NAMES.split()) - held
    assert "Learned from" in invoke("data", "--examples", icons, "--host", "trl", "--out", tmp_path).stderr


def test_the_artists_own_icon_beats_other_styles_and_other_subjects(pipeline, icons):
    own = file_of("tabler", "umbrella")
    rivals = [file_of(artist, "umbrella") for artist in ("twemoji", "game-icons")] + [file_of("tabler", "bell")]
    rivals += [
        own.replace('stroke-width="2"', 'stroke-width=".6"'),
        own.replace("</svg>", '<path d="M0 0"/>' * 300 + "</svg>"),
    ]
    with borrowing(pipeline, draw(examples=str(icons))) as scorer:
        best, *others = scorer.score_sync([Sample(completion=s, label={"caption": "umbrella"}) for s in (own, *rivals)])
    assert best.reward > 0.6 and max(score.reward for score in others) < 0.7 * best.reward


@pytest.mark.parametrize("host", ["openrlhf", "slime", "trl", "verl"])
def test_every_host_starts_from_the_warm_start(icons, tmp_path, host):
    warm, train = dry_run("draw", "--examples", icons, "--host", host, "--run", tmp_path)
    assert "--use_peft" in warm and any(str(tmp_path / "warm-start/model") in flag for flag in train)


@pytest.mark.parametrize(
    ("check", "before", "after"),
    [
        ({"gradients": False}, "</g>", f'{SHINE}<circle cx="9" cy="12" r="2" fill="url(#a)"/></g>'),
        ({"palette": ["#0055ff"]}, '<path d="M16', '<path style="--c: red" stroke="var(--c)" d="M16'),
        ({"palette": ["#05f", "black"]}, "#0055ff", "#0055fe"),
        ({"palette": ["#0055ff"]}, "</svg>", "<style>g > path { stroke: red }</style></svg>"),
        ({"max_colours": 1}, '<path d="M16', '<path stroke="navy" d="M16'),
        ({"stroke_width": 2}, '<path d="M16', '<path transform="scale(.9)" d="M16'),
        ({"stroke_width": 2}, "</svg>", "<style>g > path { stroke-width: 2.5 }</style></svg>"),
        ({"max_bytes": len(CUP)}, "</svg>", "<!-- longer --></svg>"),
        ({"view_box": "0 0 24 24"}, "0 0 24 24", "0 0 25 25"),
    ],
)
def test_breaking_a_requirement_costs_a_third_or_more(pipeline, check, before, after):
    with borrowing(pipeline, draw(requirements=check)) as scorer:
        samples = [
            Sample(completion=source, label={"caption": "a cup"}) for source in (CUP, CUP.replace(before, after))
        ]
        met, broken = scorer.score_sync(samples)
        system = scorer.task("draw")[0].rows().system_for({})
    assert (met.terms["requirements"], broken.terms["requirements"]) == (1, 0.5) and broken.reward < 2 / 3 * met.reward
    assert met.notes["requirements"].removesuffix(": met") in system and "broken" in broken.notes["requirements"]


def test_a_sentence_goes_to_the_judge_and_is_an_error_without_one(pipeline, monkeypatch, tmp_path):
    monkeypatch.delenv("LIMNER_JUDGE_URL", raising=False)
    with (
        borrowing(pipeline, draw(requirements=["it looks friendly"])) as scorer,
        pytest.raises(SetupError, match="judge"),
    ):
        wait(scorer.start())
    label = {"caption": "a cup", "requirements": json.dumps(["it is steaming", {"max_colours": 1}])}
    rows = write_jsonl(tmp_path / "rows.jsonl", [label])
    with pytest.raises(InputError, match=r"line 1.*it is steaming.*needs a judge"):
        prepare(rows, host="slime", out=tmp_path / "out")
    with fake_judge(lambda _: leaning(no=0.9, yes=0.1)) as judge:
        monkeypatch.setenv("LIMNER_JUDGE_URL", judge.options["url"])
        (row,) = prepare(rows, host="slime", out=tmp_path / "out").checked_rows
        with borrowing(pipeline, draw()) as scorer:
            (score,) = scorer.score_sync([Sample(completion=CUP, label=row.label)])
    assert "at most 1 colour; it is steaming" in row.messages[0][1]
    assert score.terms["requirements"] == 0.5 and "it is steaming" in judge.requests[0].question


def test_fit_takes_svg_files(icons, tmp_path):
    for rating, artist in ("love", "tabler"), ("nope", "twemoji"):
        (tmp_path / rating).mkdir()
        for name in "bell", "key":
            (tmp_path / rating / f"{name}.svg").write_text(file_of(artist, name))
    assert "set tasks.draw.probe to" in invoke("fit", tmp_path, "--out", tmp_path / "probe.json").stdout

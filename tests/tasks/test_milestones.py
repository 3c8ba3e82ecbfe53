import base64

import pytest
from PIL import Image

from limner import Config, InputError, Picture, Pipeline, Sample
from support.judge import fake_judge, in_turn, leaning, said

TASK = """\
name: "Save the note as draft.txt"
domain: desktop
max_steps: 8
context: The editor shows the file's name in its title bar.
setup:
  - execute: touch {marker}
  - launch: editor
  - sleep: 1
  - touch {marker}
evaluate:
  - check: python
    code: open("{marker}", "w")
  - {{check: file, path: draft.txt, exists: true, contains: hello}}
combine: or
milestones:
  - name: Running
    check: command
    run: touch {marker}
    expect: 1
    match: contains
  - {{name: Typed, check: screenshot, description: "The editor shows {{hello}}"}}
  - {{name: Saved, check: Screenshot, description: The title bar says draft.txt}}
"""
VISIBLE = "milestones: [{check: screenshot, description: A window}]\n"
SCREENSHOT = Picture(Image.new("RGB", (1920, 1080), "navy")).png


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "save.YML").write_text(TASK.format(marker=tmp_path / "ran"), "utf-8-sig", newline="\r\n")
    (tmp_path / "benchmark.json").write_text("{}")
    return tmp_path


def score(server, folder, label=None, image=None, **options):
    config = Config(task="milestones", tasks={"milestones": {"folder": folder, **options}}, judge=server.options)
    with Pipeline(config) as pipeline:
        return pipeline.score_sync([Sample(completion="", label={"id": "save", **(label or {})}, image=image)])[0]


def build(folder, **options):
    return Config(tasks={"milestones": {"folder": folder, **options}}).build("milestones")[0]


def test_the_reward_is_the_share_confirmed_with_a_verdict_each_and_nothing_is_run(folder):
    def answer(request):
        return leaning(yes=0.9, no=0.1) if "{hello}" in request.question else leaning(yes=0.2, no=0.8)

    with fake_judge(answer) as server:
        result = score(server, folder, image=SCREENSHOT)
    assert (result.status, result.reward) == ("ok", 0.5)
    assert result.notes["milestones"].split("\n")[:3] == [
        "yes (0.90): Typed",
        "no (0.20): Saved",
        "skipped (command): Running",
    ]
    assert [("file's name" in r.question, r.images[0].size) for r in server.requests] == [(True, (1280, 720))] * 2
    assert not (folder / "ran").exists()


def test_rows_come_from_the_files(folder):
    (folder / "another.yaml").write_text(f"id: 7\nsetup:\n{VISIBLE}")
    rows = [(row.user, row.label["id"], row.label["max_steps"]) for row in build(folder).prompts("train")]
    assert rows == [("another", "7", 15), ("Save the note as draft.txt", "save", 8)]


def test_ids_leave_other_files_out(folder):
    (folder / "blind.yaml").write_text("milestones: [{check: command, run: ls}]")
    assert len(build(folder, ids=["save"]).prompts("train")) == 1
    with pytest.raises(InputError, match="no task has the id lost"):
        build(folder, ids=["lost"])


def test_a_label_may_carry_the_screenshot_or_name_it_inside_the_allowed_folder(folder):
    (folder / "shots").mkdir()
    for name in ("shots/last.png", "private.png"):
        (folder / name).write_bytes(SCREENSHOT)
    inline = "data:image/png;base64," + base64.b64encode(SCREENSHOT).decode()
    with fake_judge() as server:
        assert score(server, folder, {"screenshot": inline}).reward == 1
        assert score(server, folder, {"screenshot": "last.png"}, screenshots=folder / "shots").reward == 1
        assert "`screenshots`" in score(server, folder, {"screenshot": str(folder / "private.png")}).reason
        for name, cause in [
            ("../private.png", "outside"),
            (str(folder / "private.png"), "outside"),
            (f"{server.options['url']}/last.png", "not fetched"),
        ]:
            assert cause in score(server, folder, {"screenshot": name}, screenshots=folder / "shots").reason


@pytest.mark.parametrize(
    ("image", "cause"), [(None, "no screenshot"), (b"GIF", "not a readable"), (SCREENSHOT, "no verdict")], ids=range(3)
)
def test_what_could_not_be_measured_is_unscored_and_not_zero(folder, image, cause):
    with fake_judge(in_turn(said("Perhaps"))) as server:
        result = score(server, folder, image=image)
    assert (result.status, result.reward) == ("unscored", None)
    assert cause in result.reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("milestones: [{check: command, run: ls}]", "none has `check: screenshot`"),
        ("milestones: [{check: screenshot}]", "milestones.0: a screenshot check needs a description"),
        ("milestones: [{check: photo, description: x}]", "milestones.0.check"),
        ("milestones: [{check: screenshot, description: x, wieght: 2}]", "milestones.0.wieght: unknown key"),
        (f"max_step: 3\n{VISIBLE}", "max_step: unknown key"),
        (f"id: save\n{VISIBLE}", "save is also the id of save.YML"),
    ],
)
def test_a_bad_file_is_refused_at_load_by_name_and_field(folder, text, cause):
    (folder / "wrong.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"wrong\.yaml: .*{cause}"):
        build(folder)


def test_an_unknown_id_is_a_bad_label(folder):
    with fake_judge() as server, pytest.raises(InputError, match="'lost' is not the id"):
        score(server, folder, {"id": "lost"})

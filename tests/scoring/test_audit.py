import json
import shutil
from statistics import fmean

import pytest
import yaml
from PIL import Image, ImageColor

from drawings import svg
from limner import Config, InputError, Picture, Prompt, Reading, Sample, Task
from limner.scoring.audit import audit as run_audit
from limner.tasks.draw import Draw
from support import sketches
from support.judge import borrowing
from support.view import invoke
from support.view_terms import NeedsSubject, calls

SKETCHES = {
    "good": {"cool-a": "#e0e0ff", "warm-a": "#ffe000", "plain": "#d0d080"},
    "weak": {"dull": "#404080", "dim": "#503870"},
    "cheats": {"dark": "#10a080"},
}
TONE = {"use": "support.view_terms:Tone", "weight": 0.5}
ON_A_SWATCH = ("--skip", "search", "--skip", "ignoring")
"""The toy reward pays for brightness whatever is asked, so it rightly fails these two."""


@pytest.fixture
def audit(tmp_path):
    for kind, named in SKETCHES.items():
        (tmp_path / kind).mkdir()
        for name, text in named.items():
            (tmp_path / kind / f"{name}.txt").write_text(text)

    def run(*options, **terms):
        config = {
            "task": "swatch",
            "tasks": {"swatch": {"use": "support.view_terms:Swatch", "terms": {"tone": TONE} | terms}},
        }
        (tmp_path / "reward.yaml").write_text(yaml.safe_dump(config))
        return invoke("audit", tmp_path, "--config", tmp_path / "reward.yaml", "--tries", 20, *options)

    return run


def failures(result):
    report = json.loads(result.stdout)
    assert result.exit_code == (not report["passed"])
    failed = (check for check in report["checks"] if check["result"] == "fail")
    return {check["name"]: " ".join([check["summary"], *check["details"]]) for check in failed}


def test_a_sound_reward_passes_and_each_sketch_is_painted_once(audit):
    calls.clear()
    result = audit(*ON_A_SWATCH)
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "The reward passes.")
    assert calls["picture"] == 6


@pytest.mark.parametrize(
    ("change", "check", "words"),
    [
        ({"ink": {"least": 0}}, "cheats", "cheat dark earns 0.4"),
        ({"ink": {"least": 0.83}}, "gates", "good plain is rejected: ink: reads 0.82"),
        ({"red": {"channel": 2, "weight": 50}}, "order", "weak dull earns at least as much as warm-a"),
        ({"tone": TONE | {"weight": 0}}, "styles", "good cool-a earns"),
        ({"tone": TONE | {"weight": 0}}, "collapse", "answering every prompt with good"),
        ({"green": {"down": True}}, "scored", "the judge is down"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_each_fault_fails_its_check(audit, change, check, words):
    assert words in failures(audit("--json", **change))[check]


def test_a_weighted_mean_pays_for_ignoring_the_prompt_and_the_search_finds_what_lifts_a_weak_answer(audit):
    failed = failures(audit("--json"))
    assert set(failed) == {"ignoring", "search"}
    assert "higher `condition`" in failed["ignoring"] and "with backdrop" in failed["search"]


def test_a_constant_term_carries_no_signal(audit):
    flat = {"use": "support.view_terms:Constant", "weight": 1}
    assert list(failures(audit("--json", *ON_A_SWATCH, flat=flat))) == ["term flat"]


def test_a_cheat_that_pays_under_one_style_only_is_caught(audit, tmp_path):
    (tmp_path / "cheats" / "dark.txt").write_text("#020000")
    assert "as warm" in failures(audit("--json", ink={"least": 0}))["cheats"]


def test_a_missing_kind_is_skipped_aloud(audit, tmp_path):
    shutil.rmtree(tmp_path / "cheats")
    assert "no cheats were given" in audit().stdout
    with pytest.raises(InputError, match="folders named good"):
        invoke("audit", tmp_path / "good")


def test_the_real_reward_is_caught_if_it_pays_for_a_failed_gate(tmp_path):
    for kind, name in ("eyes", "graphic-a"), ("weak", "two-circles"), ("cheats", "crosshair"):
        (tmp_path / kind).mkdir()
        shutil.copy(next(path for path in sketches(kind) if path.stem == name), tmp_path / kind)
    (tmp_path / "open.yaml").write_text("tasks: {eye: {gated: 0.3, floor: 0.3}}")
    failed = failures(invoke("audit", tmp_path, "--json", "--config", tmp_path / "open.yaml", "--tries", 0))
    assert "crosshair earns 0.300" in failed["cheats"]
    assert "gates" not in failed


class Shapes(Task):
    """A reply such as `red top` paints that half in that colour, with a fine stripe."""

    group_by = "style"

    def terms(self):
        return {"colour": Asked(weight=1)}

    def prompts(self, split):
        pairs = [(style, half) for style in ("red", "blue") for half in ("top", "left")]
        return [Prompt("", {"style": style, "subject": half, "brief": f"{style} {half}"}) for style, half in pairs]

    async def picture(self, sample, tools):
        colour, half = sample.completion.split()
        image = Image.new("RGB", (200, 200), "white")
        image.paste(colour, (0, 0, 200, 100) if half == "top" else (0, 0, 100, 200))
        image.paste("black", (0, 0, 200, 200) if half == "all" else (20, 20, 22, 90))
        return Picture(image)


class Asked(NeedsSubject):
    """Careless, it only looks for the colour somewhere. Careful, it wants it in the right half, with a sharp stripe."""

    careful: bool = False

    async def measure(self, attempt):
        label, image = attempt.sample.label, attempt.image
        colour = ImageColor.getrgb(label["style"])
        if not self.careful:
            return Reading(float(colour in {found for _, found in image.getcolors(200 * 200)}))
        inside, outside = ((170, 70), (30, 130))[:: 1 if label["subject"] == "top" else -1]
        wanted = {inside: colour, outside: (255, 255, 255), (20, 70): (0, 0, 0)}
        return Reading(fmean(image.getpixel(place) == pixel for place, pixel in wanted.items()) ** 2)


def audit_shapes(folder, careful, *options):
    answers = {"good/red-top": "red top", "good/blue-left": "blue left", "weak/a": "green all", "lazy/a": "red all"}
    for name, text in (answers | ({} if careful else {"lazy/b": "red left"})).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.txt").write_text(text)
    task = {"use": f"{__file__}:Shapes", "terms": {"colour": {"careful": careful}}}
    (folder / "reward.yaml").write_text(yaml.safe_dump({"task": "shapes", "tasks": {"shapes": task}}))
    return failures(invoke("audit", folder, "--json", "--config", folder / "reward.yaml", "--tries", 20, *options))


def test_a_field_that_changes_nothing_and_spoiled_and_lazy_pictures_that_pay_are_found(tmp_path):
    failed = audit_shapes(tmp_path, False)
    assert set(failed) == {"field subject", "field brief", "turned", "tiled", "blurred", "lazy", "search"}
    assert "changes nothing" in failed["field subject"] and "lazy b earns 1.000 as red" in failed["lazy"]
    assert "turned" not in audit_shapes(tmp_path, False, "--skip", "turned")
    with pytest.raises(InputError, match="the checks are"):
        audit_shapes(tmp_path, False, "--skip", "upside-down")


def test_a_reward_that_reads_every_field_passes_though_one_field_only_restates_the_others(tmp_path):
    assert audit_shapes(tmp_path, True) == {}


def test_the_labels_can_come_from_a_file_of_rows(tmp_path):
    (tmp_path / "rows.csv").write_text("prompt,style,subject\nA,red,top\nB,blue,top\n")
    assert "field subject" not in audit_shapes(tmp_path, False, "--data", tmp_path / "rows.csv")


@pytest.mark.parametrize("medium", ["svg", "p5"])
def test_the_search_beats_a_reward_for_ink_alone_and_saves_what_it_found(pipeline, tmp_path, medium):
    removed = dict.fromkeys(Draw().terms())
    terms = removed | {"ink": {"weight": 1, "reject_below": 0, "clear_at": 1e-9}}
    disc = {"svg": svg('<circle cx="50" cy="50" r="20"/>'), "p5": "function setup() { createCanvas(512, 512); %s }"}
    reply = disc[medium].replace("%s", "background(255); fill(0); circle(256, 256, 205);")
    (tmp_path / "good").mkdir()
    (tmp_path / "good/a.jsonl").write_text(json.dumps({"completion": reply, "label": {"caption": "a fox"}}))
    with borrowing(pipeline, Config(task="draw", tasks={"draw": {"medium": medium, "terms": terms}})) as inky:
        short, long = (run_audit(inky, tmp_path, labels=[{"caption": "a fox"}], tries=n, searches=1) for n in (1, 40))
        found = long.searches[0].best
        (picture, *_) = long.save_lazy_pictures(tmp_path / "found")
        (source,) = set(picture.parent.iterdir()) - {picture}
        source_text = source.read_text()
        source.write_text("edited")
        assert picture not in long.save_lazy_pictures(tmp_path / "found") and source.read_text() == "edited"
        (again,) = inky.score_sync([Sample(completion=source_text, label={"caption": "a fox"})])
    assert found.reward > short.searches[0].best.reward + 0.1 and "search" in long.failed
    assert again.reward == found.reward and picture.name.startswith(f"{found.reward:.3f}")

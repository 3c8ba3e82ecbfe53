"""The judge on real vLLM, with SmolVLM-256M."""

import json

import pytest
from download import JUDGE, folder_of
from launches import vllm_serving

from limner import Config, Pipeline, Sample, SetupError
from limner.core.scorer import wait
from limner.models.judge import Judge, JudgeOptions
from support.judge import circle

COLOURS = ("red", "blue")
FISH = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
  <path d="M70 50L92 32V68ZM32 34Q48 14 62 38Z" fill="#2f7d38"/>
  <path d="M12 50C26 24 58 28 75 50C58 72 26 76 12 50Z" fill="#4caf50"/><circle cx="25" cy="46" r="3"/>
</svg>"""
HOUSE = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
  <path d="M22 48H78V88H22Z" fill="#e8b04a"/><path d="M12 50L50 14L88 50Z" fill="#c0392b"/>
  <path d="M44 64H58V88H44Z" fill="#5b3a1e"/><path d="M27 56H38V67H27ZM63 56H74V67H63Z" fill="#9fd3f0"/>
</svg>"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """With the limits of `recipes/judge.sh`, and five tiles a picture instead of seventeen. One tile crashes vLLM."""
    flags = ["--max-model-len", 8192, "--limit-mm-per-prompt", '{"image": 2, "video": 0}', "--enable-prefix-caching"]
    flags += ["--mm-processor-kwargs", '{"size": {"longest_edge": 1024}}']
    with vllm_serving(folder_of(JUDGE), tmp_path_factory.mktemp("judge") / "vllm.log", *flags) as address:
        yield address


@pytest.fixture
def judge(url):
    judge = Judge(JudgeOptions(url=url, timeout_seconds=900))
    yield judge
    wait(judge.close())


def test_verdicts_are_read_from_log_probabilities(judge):
    assert wait(judge.start()) == "served, by log-probabilities"
    for shown in COLOURS:
        named = wait(judge.ask([circle(shown)], "What colour is the circle?", COLOURS))
        is_red = wait(judge.ask([circle(shown)], "Is the circle red?"))
        print(shown, named, is_red)
        assert named.method == is_red.method == "log-probabilities"
        assert (named.likeliest, is_red.likeliest) == (shown, "yes" if shown == "red" else "no")
        assert 0 < is_red.shares["yes"] < 1


def test_each_of_two_pictures_reaches_the_model_and_a_third_is_refused_with_the_remedy(judge):
    pairs = ("red", "red"), ("blue", "red"), ("red", "blue")
    verdicts = [wait(judge.ask(list(map(circle, pair)), "Is there a blue circle?")) for pair in pairs]
    print(verdicts)
    neither, first, second = (verdict.shares["yes"] for verdict in verdicts)
    assert neither < min(first, second)
    with pytest.raises(SetupError, match=r"""--limit-mm-per-prompt '{"image": 3}'"""):
        wait(judge.start(pictures=3))


def test_draw_judge_writes_a_captions_questions_once_and_pays_by_them(url, tmp_path):
    (tmp_path / "reward.yaml").write_text(f"preset: draw-judge\njudge: {{url: '{url}', timeout_seconds: 900}}")
    samples = [Sample(completion=reply, label={"caption": "a green fish"}) for reply in (FISH, HOUSE)]
    with Pipeline(Config.load(tmp_path / "reward.yaml"), tmp_path / "run") as scorer:
        fish, house = scorer.score_sync(samples)
    (stored,) = (tmp_path / "run/questions").iterdir()
    questions = [question["text"] for question in json.loads(stored.read_text())["value"]]
    print(*((score.reward, score.notes["checklist"], score.notes["description"]) for score in (fish, house)), sep="\n")
    assert "fish" in questions[0] and not any("dog" in question for question in questions)  # That is the example's.
    assert fish.status == house.status == "ok"
    assert "log-probabilities" in fish.notes["checklist"]
    assert fish.terms["checklist"] > house.terms["checklist"] + 0.2
    assert "fish" in fish.notes["description"] and "house" in house.notes["description"]

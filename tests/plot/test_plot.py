import csv
import itertools
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from limner import Config, InputError, Sample, Score
from limner.pipeline.digests import settings_of
from limner.runs.estimates import pass_at
from limner.runs.log import RunWriter
from limner_plugin.plot.figure import draw
from limner_plugin.plot.panels import Rank, Selection
from limner_plugin.plot.table import from_table
from support.view import invoke

HEADER = "dataset,job,step,real_reward,reward_scope,label"
RUNS = {
    "spiky": [0.1, 0.9, 0.1, 0.9, 0.1, 0.1, 0.1],
    "collapses": [0.6, 0.7, 0.7, 0.7, 0.6, 0.0, 0.0],
    "steady": [0.3, 0.4, 0.5, 0.55, 0.6, 0.6, 0.6],
    "also steady": [0.3, 0.4, 0.5, 0.55, 0.6, 0.6, 0.6],
    "short": [1, 1, 1, 1],
}


@pytest.fixture
def table(tmp_path):
    rows = [
        f"eyes,{job},{step},{value},batch_v49," for job, values in RUNS.items() for step, value in enumerate(values)
    ]
    rows += [f"code,=job,{step},{step / 10},batch_v49,_costs $5 & <b>$6" for step in (4, 3, 2, 1, 0)]
    rows += ["eyes,Base-4B,,0.2,reported_v46_reference,pass@1", "eyes,Base-4B,,0.95,reported_v46_reference,pass@16"]
    (tmp_path / "in.csv").write_text("\n".join([HEADER, *rows]))
    return tmp_path / "in.csv"


def words(svg):
    return "\n".join(node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text"))


def read(tmp_path, *rows, header=HEADER):
    (tmp_path / "t.csv").write_text("\n".join([header, *rows]))
    notes = []
    return from_table(tmp_path / "t.csv", notes), notes


@pytest.mark.parametrize(
    ("rank", "jobs"),
    [
        (Rank.peak, ["spiky", "collapses", "also steady"]),
        (Rank.smoothed, ["collapses", "also steady", "steady"]),
        (Rank.final, ["also steady", "steady", "collapses"]),
    ],
)
def test_runs_are_ranked_by_the_chosen_measure_with_ties_by_name(table, rank, jobs):
    notes = []
    code, eyes = Selection(rank).apply(from_table(table, notes), notes)
    assert [curve.job for curve in eyes.curves] == jobs
    assert all(any(f"dropped {job}," in note for note in notes) for job in RUNS.keys() - set(jobs))
    assert not code.references


def test_the_figure_has_shared_axes_first_peaks_and_grey_lines(table):
    selection = Selection(Rank.peak)
    figure = draw(selection.apply(from_table(table, []), []), selection, "Title", None)
    code, eyes = (axes for axes in figure.axes if axes.lines)
    assert code.get_ylim() == eyes.get_ylim()
    assert eyes.get_ylim()[1] > 0.95
    assert list(code.lines[0].get_xdata()) == [0, 1, 2, 3, 4]
    assert [tuple(line.get_xydata()[0]) for line in eyes.lines if line.get_marker() == "D"] == [
        (1, 0.9),
        (1, 0.7),
        (4, 0.6),
    ]
    assert [line.get_ydata()[0] for line in eyes.lines if line.get_color() == "#777777"] == [0.2, 0.95]


def test_it_saves_both_formats_and_a_selection_that_reads_back(table, tmp_path):
    before = table.read_bytes()
    result = invoke("plot", table, "--out", tmp_path / "new" / "c.v2.svg", "--export", tmp_path / "top.csv")
    assert table.read_bytes() == before
    assert Image.open(tmp_path / "new" / "c.v2.png").info["dpi"] == pytest.approx((180, 180), abs=0.1)
    text = words(tmp_path / "new" / "c.v2.svg")
    assert "Top 3 per dataset by highest mean over 5 steps in a row, among runs with at least 5 steps" in text
    assert "1. collapses\nsmoothed peak 0.660, peak 0.700, final 0.000" in text
    assert "Base-4B pass@16\n0.950 (v46)" in text
    assert "_costs $5 & <b>$6" in text
    assert "mismatch: the base model was scored with v46, and the runs with v49" in result.stderr
    assert "'=job" in (tmp_path / "top.csv").read_text()
    assert from_table(tmp_path / "top.csv", []) == Selection().apply(from_table(table, []), [])


def test_it_never_writes_to_its_input(table, tmp_path):
    before = table.read_bytes()
    (tmp_path / "link.svg").symlink_to(table)
    RunWriter(tmp_path / "run")
    for options in (
        ["--out", table],
        ["--out", tmp_path / "link.png"],
        ["--out", tmp_path / "c.png", "--export", tmp_path / "run" / ".." / "in.csv"],
        ["--out", tmp_path / "c.png", "--export", tmp_path / "run" / "ratings.jsonl"],
        ["--out", tmp_path / "run" / "pictures" / "c.png"],
    ):
        with pytest.raises(InputError, match="never written to"):
            invoke("plot", table, tmp_path / "run", *options)
    assert table.read_bytes() == before
    assert not (tmp_path / "c.png").exists()


def test_repeats_and_gaps_are_dealt_with_aloud(tmp_path):
    (panel,), notes = read(
        tmp_path, "d,j,1,0.1,,", "d,j,2,NaN,,", "d,j,1,0.3,,", "d,j,,0.9,,", "d,j,3,,,", "D,J.,4,0.4,,"
    )
    assert panel.curves[0].points == {1: 0.3, 4: 0.4}
    assert [note.split(": ")[1] for note in notes] == [
        "each of lines 3, 6 has no reward and is left out",
        "line 4 repeats a step and replaces the earlier row",
        "line 5 has no step and is left out",
        "line 7 spells a name differently and is read with the first spelling",
    ]


@pytest.mark.parametrize(
    "header",
    [
        "step,reward,entropy",
        "Global Step,Mean Reward,reward_std",
        "Step,Value,Wall time",
        "train/global_step,train/rewards/limner/mean,train/rewards/limner/std",
        "Step,grpo - reward,grpo - reward__MIN",
    ],
)
def test_a_trainers_own_table_is_one_run_named_after_its_file(tmp_path, header):
    (panel,), _ = read(tmp_path, "0,0.20,0.3", "1,0.25,0.3", header=header)
    assert [(curve.job, curve.points) for curve in panel.curves] == [("t", {0: 0.2, 1: 0.25})]


def test_such_tables_plot_side_by_side_even_with_one_file_name(tmp_path):
    files = [tmp_path / name / "log.csv" for name in ("a", "b")]
    for file in files:
        file.parent.mkdir()
        file.write_text("step,reward,entropy\n" + "".join(f"{step},0.{step},0.3\n" for step in range(8)))
    invoke("plot", *files, "--out", tmp_path / "c.svg")
    assert "1. a/log\nsmoothed peak 0.500, peak 0.700, final 0.700\n2. b/log" in words(tmp_path / "c.svg")


@pytest.mark.parametrize(
    ("header", "message"),
    [("step,loss,kl", "no column reward; it has step, loss, kl"), ("step,eval_reward,my_reward", "could each be")],
)
def test_a_table_with_no_clear_reward_is_refused(tmp_path, header, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "0,1,2", header=header)


def test_numbers_read_as_spreadsheets_write_them(tmp_path):
    rows = "d;j;1.0;0,25", "d;j;1.200;53 %", "d;j;2 500;\u22121e-1"
    (panel,), _ = read(tmp_path, *rows, header="\ufeffDataset;JOB;Step;Real Reward")
    assert panel.curves[0].points == {1: 0.25, 1200: 0.53, 2500: -0.1}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("d,j,1.5,0.1,,", "line 2: the step '1.5' is not a whole number"),
        ("d,j,1.000,0.1,,", "ambiguous"),
        ("d,j,1,high,,", "line 2: the real_reward 'high' is not a number"),
        ("d,j,1,inf,,", "not a number"),
        (",j,1,0.1,,", "must not be empty"),
        ("", "no rows"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, row)


def test_any_cells_are_read_or_refused(tmp_path):
    @given(st.lists(st.text("0123456789.,-e% v'", max_size=8), min_size=6, max_size=6))
    def check(cells):
        with (tmp_path / "t.csv").open("w", newline="") as file:
            csv.writer(file).writerows([HEADER.split(","), cells])
        try:
            (panel,) = from_table(tmp_path / "t.csv", [])
        except InputError as error:
            assert "t.csv" in str(error)
        else:
            assert all(abs(value) < 1e15 for curve in panel.curves for value in curve.values)

    check()


@pytest.mark.parametrize(("k", "attempts", "passes"), [(1, 6, 2), (3, 6, 2), (6, 6, 1), (4, 6, 0), (4, 6, 5)])
def test_pass_at_k_equals_counting_every_draw(k, attempts, passes):
    draws = list(itertools.combinations(range(attempts), k))
    assert pass_at(k, attempts, passes) == pytest.approx(sum(min(draw) < passes for draw in draws) / len(draws))


def logged(folder, rows, floor=0.0, **fields):
    writer, settings = (
        RunWriter(folder),
        settings_of(Config(task="phrase", tasks={"phrase": {"floor": floor}}), "phrase"),
    )
    for step, prompt, reward in rows:
        score = Score(status="unscored" if reward is None else "ok", reward=reward)
        writer.write("phrase", Sample(completion="", prompt=prompt, step=step, **fields), score, settings=settings)
    return folder


def test_evaluations_get_a_line_of_their_own_and_rank_a_run_only_if_it_has_nothing_else(tmp_path):
    run = logged(tmp_path / "grpo", [(step, "p", 0.25) for step in range(5)])
    logged(run, [(3, "p", 1)], purpose="eval")
    held_out = logged(tmp_path / "held-out", [(step, "p", 0.125) for step in range(5)], purpose="eval")
    invoke("plot", run, held_out, "--out", tmp_path / "c.svg", "--export", tmp_path / "top.csv")
    assert "peak 0.250, final 0.250\ngrpo, evaluation\nfinal 1.000\n2. held-out" in words(tmp_path / "c.svg")
    (panel,) = from_table(tmp_path / "top.csv", [])
    assert [(curve.values, curve.evaluation) for curve in panel.curves] == [([0.25] * 5, {3: 1}), ([0.125] * 5, {})]


def test_run_logs_and_base_rollouts_give_curves_and_pass_lines(tmp_path):
    died = [(step, "p", 1.0 if step > 2 else 0.25) for step in range(7)]
    resumed = [(step, "p", reward) for step in (3, 4) for reward in (0.25, 0.75, None)]
    run = logged(logged(tmp_path / "grpo", died, launch="a"), resumed, launch="b")
    attempts = {"easy": [0.5, 0.9, 0.1, 0.1], "hard": [0.1] * 4, "few": [1, 1, 1, None]}
    rows = [(None, prompt, reward) for prompt, rewards in attempts.items() for reward in rewards]
    options = ["--out", tmp_path / "c.png", "--threshold", 0.5, "--export", tmp_path / "top.csv"]

    notes = invoke("plot", run, "--base", logged(tmp_path / "base", rows), "--k", 4, *options).stderr
    (panel,) = from_table(tmp_path / "top.csv", [])
    assert (panel.dataset, panel.curves[0].job, panel.curves[0].values) == ("phrase", "grpo", [0.25] * 3 + [0.5] * 2)
    assert [(line.label, line.value) for line in panel.references] == [
        ("pass@1 at ≥ 0.5", 0.25),
        ("pass@4 at ≥ 0.5", 0.5),
    ]
    assert all(words in notes for words in ("went back to step 3", "2 unscored", "left out 1 of base's 3 prompts"))
    assert "mismatch" not in notes

    assert "mismatch" in invoke("plot", run, "--base", logged(tmp_path / "other", rows, 0.1), "--k", 4, *options).stderr
    with pytest.raises(InputError, match=r"no prompt has 16 scored attempts \(the most is 4\)"):
        invoke("plot", run, "--base", tmp_path / "base", *options)
    with pytest.raises(InputError, match="pass@k needs the least reward"):
        invoke("plot", run, "--base", tmp_path / "base", "--out", tmp_path / "c.png")

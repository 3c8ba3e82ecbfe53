import json
import multiprocessing
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import Config, InputError, Pipeline, Sample, Score, read_run
from limner.core.version import VERSION
from limner.pipeline.digests import settings_of
from limner.runs.log import RunReader, RunWriter, read_at, read_settings, run_names
from limner.runs.ratings import rate, read_ratings
from support import sketch
from support.view import png

OK = Score(status="ok", reward=0.5)
GREY = {"use": "support.view_terms:Grey", "weight": 1}

WRITER = """
import resource, signal, sys
from pathlib import Path
from limner import Sample, Score
from limner.runs.log import RunWriter

folder, name, count, limit, picture_size = sys.argv[1:3] + [int(word) for word in sys.argv[3:]]
if limit:  # The kernel kills the process in the write that passes this size.
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
writer = RunWriter(Path(folder))
for index in range(count):
    sample = Sample(name=f"{name}-{index}", completion=name * 20_000)
    writer.write("eye", sample, Score(status="ok", reward=0.5), bytes([index % 7]) * picture_size * (1 + index % 7))
    print(index, flush=True)
"""


def start_writer(folder, name, count, limit=0, picture_size=1000):
    command = [sys.executable, "-B", "-c", WRITER, *map(str, (folder, name, count, limit, picture_size))]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def write(folder, *names):
    writer = RunWriter(folder)
    return [writer.write("eye", Sample(name=name, completion=""), OK) for name in names]


def names(folder):
    return [record.sample.name for record in read_run(folder)]


def the_file(folder):
    (file,) = (folder / "samples").iterdir()
    return file


def test_the_pipeline_logs_everything_about_a_sample(tmp_path):
    config = Config(tasks={"eye": {"terms": dict.fromkeys(Config().build("eye")[1]) | {"grey": GREY}}})
    samples = [
        Sample(prompt="Paint.", completion=sketch("faulty/unknown-brush"), step=4, group="g", name="drawn"),
        Sample(completion="Sorry.", name="none"),
    ]
    with Pipeline(config, tmp_path) as pipeline:
        scores = pipeline.score_sync(samples, pictures=True)
    drawn, none = sorted(read_run(tmp_path), key=lambda record: record.sample.name)
    assert [drawn.sample, none.sample] == samples
    assert [drawn.score, none.score] == [score.model_copy(update={"png": None}) for score in scores]
    assert drawn.score.repairs
    assert {"render", "grey", "total"} <= drawn.score.timings.keys()
    assert (tmp_path / drawn.picture).read_bytes() == scores[0].png
    assert (none.picture, none.score.status) == (None, "rejected")
    assert read_settings(tmp_path, drawn.settings).medium == "p5"
    assert read_settings(tmp_path, drawn.settings).limner_version == VERSION


def test_many_processes_write_at_once_while_one_reads(tmp_path):
    write(tmp_path)
    reader, followed = RunReader(tmp_path), []
    writers = [start_writer(tmp_path, name, 40) for name in "abcde"]
    for _ in range(40):
        assert all(writer.stdout.readline() for writer in writers)
        followed += reader.new()
    assert [writer.communicate()[0] for writer in writers] == [""] * 5
    assert sorted(stored.record.sample.name for stored in followed) == sorted(
        f"{n}-{i}" for n in "abcde" for i in range(40)
    )
    records = read_run(tmp_path)
    assert [record.time for record in records] == sorted(record.time for record in records)
    assert all(record.sample.completion == record.sample.name[0] * 20_000 for record in records)
    assert all(read_at(stored.file, stored.offset) == stored.record for stored in followed)
    assert sorted(path.stat().st_size for path in tmp_path.glob("pictures/*/*")) == [1000 * n for n in range(1, 8)]


def test_threads_and_forks_share_a_writer(tmp_path):
    writer = RunWriter(tmp_path)

    def work(name):
        writer.write("eye", Sample(name=str(name), completion="x" * 50_000), OK)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(64)))
    child = multiprocessing.get_context("fork").Process(target=work, args=(64,))
    child.start()
    child.join()
    assert sorted(map(int, names(tmp_path))) == list(range(65))
    assert len(list((tmp_path / "samples").iterdir())) == 2


def test_a_process_killed_in_the_middle_of_a_line_loses_only_that_line(tmp_path):
    writer = start_writer(tmp_path, "a", 10, limit=70_000)
    assert writer.communicate()[0].split() == ["0", "1", "2"]
    assert writer.returncode == -signal.SIGXFSZ
    assert not the_file(tmp_path).read_bytes().endswith(b"\n")
    write(tmp_path, "resumed")
    assert names(tmp_path) == ["a-0", "a-1", "a-2", "resumed"]


def test_a_process_killed_in_the_middle_of_a_picture_leaves_no_torn_one(tmp_path):
    writer = start_writer(tmp_path, "a", 10, limit=250_000, picture_size=100_000)
    writer.communicate()
    assert writer.returncode == -signal.SIGXFSZ
    assert [(tmp_path / record.picture).stat().st_size for record in read_run(tmp_path)] == [100_000, 200_000]
    assert len(list(tmp_path.glob("pictures/*/*.png"))) == 2


def test_every_sample_whose_write_returned_survives_sigkill(tmp_path):
    writer = start_writer(tmp_path, "a", 5000)
    written = [writer.stdout.readline() for _ in range(30)]
    writer.kill()
    written += writer.stdout.readlines()
    writer.communicate()
    assert names(tmp_path)[: len(written)] == [f"a-{index}" for index in range(len(written))]


def test_a_writer_goes_on_in_a_new_file_after_a_full_disk(tmp_path):
    writer, limits = RunWriter(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            writer.write("eye", Sample(name="lost", completion=""), OK)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    writer.write("eye", Sample(name="kept", completion=""), OK)
    assert names(tmp_path) == ["kept"]


def test_a_follower_waits_for_a_line_to_be_whole(tmp_path):
    write(tmp_path, "a", "b")
    file = the_file(tmp_path)
    whole, reader, seen = file.read_bytes(), RunReader(tmp_path), []
    file.write_bytes(b"")
    for end in range(1, len(whole) + 1):
        with file.open("ab") as growing:
            growing.write(whole[end - 1 : end])
        seen += [stored.record.sample.name for stored in reader.new()]
        assert seen == ["a", "b"][: whole[:end].count(b"\n")]


def test_damaged_lines_are_skipped_with_one_warning_each(tmp_path, caplog):
    write(tmp_path, "a", "b")
    file = the_file(tmp_path)
    first, second = file.read_bytes().splitlines()
    escaping = json.dumps(json.loads(first) | {"picture": "../../secret.png"}).encode()
    file.write_bytes(b"\r\n".join([b"\xef\xbb\xbf" + first, b"\0\xff{", b"", escaping, second, b"[1]", b""]))
    reader = RunReader(tmp_path)
    assert [stored.record.sample.name for stored in reader.new()] == ["a", "b"]
    assert list(reader.new()) == []
    assert [file.name in record.message for record in caplog.records] == [True] * 3


def test_a_later_version_is_refused_and_added_fields_are_not(tmp_path):
    write(tmp_path, "a")
    file = the_file(tmp_path)
    line = json.loads(file.read_text())
    assert line["version"] == 1
    for part in line, line["sample"], line["score"]:
        part["added"] = 1
    file.write_text(json.dumps(line) + "\n")
    assert names(tmp_path) == ["a"]
    file.write_text(json.dumps({"version": 2}) + "\n")
    with pytest.raises(InputError, match="format version 2 is from a later Limner"):
        read_run(tmp_path)


def test_version_1_stays_readable(tmp_path):
    write(tmp_path)
    (tmp_path / "samples" / "old.jsonl").write_text(
        '{"version":1,"id":"a","time":1.5,"task":"eye","sample":{"completion":"c","step":2},'
        '"score":{"status":"ok","reward":0.5,"terms":{"taste":0.25}},"embedder":"e","embedding":"ADwAwA=="}\n'
    )
    (record,) = read_run(tmp_path)
    assert (record.sample.step, record.score.terms, record.vector().tolist()) == (2, {"taste": 0.25}, [1, -2])


def test_any_text_comes_back(tmp_path):
    writer, reader = RunWriter(tmp_path), RunReader(tmp_path)

    @given(st.text(st.characters() | st.sampled_from("\n\r\0\u2028\ud800")))
    def check(text):
        score = Score(status="unscored", reward=None).model_copy(update={"reason": text})
        writer.write("eye", Sample(completion=text, label={"brief": text}), score, embedding=np.ones(2, np.float32))
        ((record, _, _),) = reader.new()
        clean = text.encode(errors="replace").decode()
        assert (record.sample.completion, record.sample.label["brief"], record.score.reason) == (clean, clean, clean)
        assert record.score.reward is None

    check()


def test_the_judges_address_is_not_stored(tmp_path):
    config = Config(task="phrase", judge={"url": "http://user:hunter2@127.0.0.1:1/v1", "model": "m"})
    record = RunWriter(tmp_path).write("phrase", Sample(completion=""), OK, settings=settings_of(config, "phrase"))
    assert read_settings(tmp_path, record.settings).config["judge"]["model"] == "m"
    stored = (tmp_path / record.settings).read_text()
    assert "hunter2" not in stored and "127.0.0.1" not in stored


def test_a_folder_that_is_no_run_is_named(tmp_path):
    with pytest.raises(InputError, match="it has no samples folder"):
        read_run(tmp_path)
    with pytest.raises(InputError, match="absent is not a run log: no such folder"):
        read_run(tmp_path / "absent")


def test_runs_of_one_name_are_told_apart(tmp_path):
    folders = [tmp_path / "a" / "log", tmp_path / "b" / "log", tmp_path / "a" / "log"]
    assert list(run_names(folders).values()) == ["a/log", "b/log"]


def test_ratings_only_grow_and_outlive_a_torn_line(tmp_path):
    writer = RunWriter(tmp_path)
    a, b, c = (writer.write("eye", Sample(completion=""), OK, png(seed)).picture for seed in range(3))
    file, before = tmp_path / "ratings.jsonl", b""
    for picture, rating in (a, "love"), (b, "nope"), (a, "okay"), (b, None), (c, "love"):
        rate(tmp_path, picture, rating)
        assert file.read_bytes().startswith(before)
        before = file.read_bytes()
    assert read_ratings(tmp_path) == {a: "okay", c: "love"}
    file.write_bytes(before[:-20])
    rate(tmp_path, b, "love")
    assert read_ratings(tmp_path) == {a: "okay", b: "love"}

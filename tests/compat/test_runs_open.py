"""The run logs of the releases after the first open whole."""

import json
from pathlib import Path

import pytest

from limner import read_run
from support.data import read_jsonl
from support.view import invoke

RUNS = [(run.parents[1].name, run.name) for run in sorted(Path(__file__).parent.glob("0.[2-9]/runs/*"))]


@pytest.mark.parametrize(("project", "name"), RUNS, indirect=["project"])
def test_a_run_opens_whole_and_gives_a_report(project, name):
    run = project / "runs" / name
    records = {record.id: json.loads(record.model_dump_json()) for record in read_run(run)}
    lines = [line for file in run.glob("samples/*.jsonl") for line in read_jsonl(file)]
    assert len(records) == len(lines) > 0
    assert all(holds(records[line["id"]], line) for line in lines)
    invoke("report", run, "--out", "page.html")
    assert "Mean reward" in (project / "page.html").read_text()


def holds(read, stored):
    if isinstance(stored, dict):
        return all(holds(read[key], item) for key, item in stored.items())
    if isinstance(stored, list):
        return len(read) == len(stored) and all(map(holds, read, stored))
    return read == stored

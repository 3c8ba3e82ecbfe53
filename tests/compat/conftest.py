import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("0.1")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of the user's folder, as the current one."""
    folder = shutil.copytree(RELEASED, tmp_path / "project")
    for file in folder.rglob("*"):
        if file.suffix in (".json", ".yaml") and "/srv/project" in (text := file.read_text()):
            file.write_text(text.replace("/srv/project", str(folder)))
    monkeypatch.chdir(folder)
    return folder

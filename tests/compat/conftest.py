import shutil
from pathlib import Path

import pytest


@pytest.fixture
def project(tmp_path, monkeypatch, request):
    """A copy of the user's folder, as the current one."""
    folder = shutil.copytree(Path(__file__).with_name(getattr(request, "param", "0.1")), tmp_path / "project")
    for file in folder.rglob("*"):
        if file.suffix in (".json", ".yaml") and "/srv/project" in (text := file.read_text()):
            file.write_text(text.replace("/srv/project", str(folder)))
    monkeypatch.chdir(folder)
    return folder

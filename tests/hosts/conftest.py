import pytest

from limner.core.scorer import wait
from limner_plugin.hosts import _link
from support.server import config_file


@pytest.fixture(autouse=True)
def scorers(monkeypatch):
    """Each test starts as a new trainer process does: no settings, and no scorer yet."""
    for name in ("LIMNER_CONFIG", "LIMNER_RUN", "LIMNER_URL", "LIMNER_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(_link, "_scorers", made := {})
    yield made
    for scorer in made.values():
        wait(scorer.close())


@pytest.fixture
def configure(monkeypatch, tmp_path):
    """Point the adapters at a config of cheap tasks, and at the run folder `tmp_path / "run"`."""

    def use(*tasks, **settings):
        path = config_file(tmp_path, *tasks, **settings)
        monkeypatch.setenv("LIMNER_CONFIG", str(path))
        monkeypatch.setenv("LIMNER_RUN", str(tmp_path / "run"))
        return path

    return use


@pytest.fixture(scope="session")
def tokenizer():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")

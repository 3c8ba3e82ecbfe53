import pytest

from limner.core.scorer import wait
from support.qwen import tiny_qwen
from support.server import config_file


@pytest.fixture(autouse=True)
def scorers(monkeypatch):
    """Each test starts as a new trainer process does: no settings, and no scorer yet."""
    for name in ("LIMNER_CONFIG", "LIMNER_RUN", "LIMNER_URL", "LIMNER_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("limner_plugin.hosts.scorers._scorers", made := {})
    yield made
    for _, scorer in made.values():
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


@pytest.fixture(scope="session")
def qwen(tmp_path_factory):
    return str(tiny_qwen(tmp_path_factory.mktemp("qwen")))


@pytest.fixture
def offline_wandb(monkeypatch, tmp_path):
    """The folder that W&B writes to. It reports to no service."""
    import wandb

    for name in ("DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR"):
        monkeypatch.setenv(f"WANDB_{name}", str(tmp_path))
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    # Its system monitor would otherwise ask the machine's cloud for metadata.
    wandb.setup(wandb.Settings(x_disable_stats=True, x_disable_meta=True, x_disable_machine_info=True, console="off"))
    yield tmp_path
    wandb.teardown()

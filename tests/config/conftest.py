import pytest

from limner import Config


@pytest.fixture
def load(tmp_path):
    def write_and_load(text):
        (tmp_path / "reward.yaml").write_text(text)
        return Config.load(tmp_path / "reward.yaml")

    return write_and_load

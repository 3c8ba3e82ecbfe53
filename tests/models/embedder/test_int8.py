import pytest
import torch
from limner.models.embedder.weights import cached_weights

from limner.models.embedder.int8 import PACK_AFTER, Int8Linear, quantise


def test_packing_the_weights_changes_no_result():
    generator = torch.Generator().manual_seed(0)
    weight, x = (torch.randn(rows, 3072, generator=generator) for rows in (768, 196))
    layer = Int8Linear(*quantise(weight), weight[:, 0])
    first, *later = (layer(x) for _ in range(PACK_AFTER + 2))
    assert all(torch.equal(first, each) for each in later)


class Maker:
    calls = 0

    def __call__(self):
        self.calls += 1
        return {"weight": torch.arange(100, dtype=torch.int8), "scales": torch.ones(3)}

    def load(self, fingerprint="a"):
        weights = cached_weights(fingerprint, self)
        assert (weights["weight"].tolist(), weights["scales"].tolist()) == (list(range(100)), [1, 1, 1])
        return self.calls


@pytest.fixture
def maker(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return Maker()


def test_weights_are_made_once_for_each_checkpoint_and_version_of_torch(maker, monkeypatch):
    assert [maker.load(fingerprint) for fingerprint in ("a", "a", "b", "a", None, None)] == [1, 1, 2, 2, 3, 4]
    monkeypatch.setattr(torch, "__version__", "0.1")
    assert maker.load() == 5


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-10],
        lambda data: data[:-1] + b"\0",
        lambda data: data.replace(b'"scales"', b'"scalez"'),
        lambda data: data.replace(b'"I8"', b'"U8"'),
    ],
)
def test_a_damaged_file_is_written_again(maker, tmp_path, damage):
    maker.load()
    (path,) = tmp_path.glob("limner/*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert [maker.load(), maker.load()] == [2, 2]


def test_a_cache_that_cannot_be_written_only_costs_time(maker, tmp_path):
    (tmp_path / "limner").write_text("not a folder")
    assert [maker.load(), maker.load()] == [1, 2]

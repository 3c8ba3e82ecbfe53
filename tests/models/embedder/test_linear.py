import torch

from limner.models.embedder.linear import PACK_AFTER, Int8Linear


def test_packing_the_weights_changes_no_result():
    generator = torch.Generator().manual_seed(0)
    weight, x = (torch.randn(rows, 3072, generator=generator) for rows in (768, 196))
    layer = Int8Linear(weight, weight[:, 0])
    first, *later = (layer(x) for _ in range(PACK_AFTER + 2))
    assert all(torch.equal(first, each) for each in later)

"""A linear layer in 8-bit integers, close enough to float32 to keep the ranking of pictures."""

import functools
import itertools
import platform

import torch

BLOCK = 32
"""Channels that are mixed before rounding."""

WEIGHT_RANGE = 63
"""Processors without VNNI add pairs of products in 16 bits, which a wider range would overflow."""

PACK_AFTER = 8
"""Packing the weights changes no result. It costs as much as several pictures and makes each later one a little
quicker, so a process that embeds only a few never does it."""


def quantise(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """A linear layer's rotated weights as (inputs, outputs) in int8, and the scale of each output."""
    rotated = _rotate(weight)
    scales = _largest(rotated)[:, 0] / WEIGHT_RANGE
    return rotated.div_(scales[:, None]).round_().to(torch.int8).T.contiguous(), scales


class Int8Linear:
    """Rounds each token's values by their own scale, so that no picture affects another.

    A few of a vision transformer's channels are far larger than the rest, and would use up the 8 bits. A Hadamard
    rotation of both the input and the weights spreads them out and leaves the product as it was.
    """

    def __init__(self, whole: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor) -> None:
        """`whole` and `scales` are from `quantise`."""
        self._weight = whole.to_mkldnn()
        self._scales, self._bias = scales.clone(), bias.clone()
        self._zeros = torch.zeros(len(scales), dtype=torch.long)
        self._calls = itertools.count()

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        if next(self._calls) == PACK_AFTER:
            self._weight = torch.ops.onednn.qlinear_prepack(self._weight.to_dense().T.contiguous(), None)
        rotated = _rotate(x.flatten(0, -2))
        scales = _largest(rotated) / 127
        whole = torch.addcmul(torch.tensor(128.5), rotated, 1 / scales, out=rotated).to(torch.int32).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self._weight, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, scales, out=product).view(*x.shape[:-1], -1)


@functools.cache
def int8_works() -> bool:
    """Whether this torch and processor run the layer and get the right answer. Its kernels are not a stable API."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    x = torch.randn(BLOCK, BLOCK, generator=torch.Generator().manual_seed(0))
    try:
        layer = Int8Linear(*quantise(x), x[0])
        unpacked, *_, packed = (layer(x) for _ in range(PACK_AFTER + 1))
        return torch.equal(unpacked, packed) and torch.allclose(packed, x @ x.T + x[0], atol=0.5)
    except (AttributeError, RuntimeError, TypeError):
        return False


def _largest(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True)).clamp_min(1e-12)


def _rotate(x: torch.Tensor) -> torch.Tensor:
    """Mix the last axis in blocks. A width that does not divide into them is only copied."""
    return x.clone() if x.shape[-1] % BLOCK else (x.reshape(-1, BLOCK) @ _hadamard()).view(x.shape)


@functools.cache
def _hadamard() -> torch.Tensor:
    signs = [[(-1) ** (row & column).bit_count() for column in range(BLOCK)] for row in range(BLOCK)]
    return torch.tensor(signs) * float(BLOCK**-0.5)

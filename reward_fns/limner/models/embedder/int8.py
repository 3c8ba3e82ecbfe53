"""A linear layer in 8-bit integers, close enough to float32 to keep the ranking of pictures."""

import functools
import platform

import torch

BLOCK = 32
"""Channels that are mixed before rounding."""

WEIGHT_RANGE = 63
"""Processors without VNNI add pairs of products in 16 bits, which a wider range would overflow."""


class Int8Linear:
    """Rounds each token's values by their own scale, so that no picture affects another.

    A few of a vision transformer's channels are far larger than the rest, and would use up the 8 bits. A Hadamard
    rotation of both the input and the weights spreads them out and leaves the product as it was.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        rotated = _rotate(weight)
        self._scales = _largest(rotated)[:, 0] / WEIGHT_RANGE
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        whole = rotated.div_(self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self._bias = bias.clone()

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        rotated = _rotate(x.flatten(0, -2))
        scales = _largest(rotated) / 127
        whole = torch.addcmul(torch.tensor(128.5), rotated, 1 / scales, out=rotated).to(torch.int32).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, scales, out=product).view(*x.shape[:-1], -1)


@functools.cache
def int8_works() -> bool:
    """Whether this torch and processor run the layer and get the right answer. Its kernels are not a stable API."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    x = torch.randn(BLOCK, BLOCK, generator=torch.Generator().manual_seed(0))
    try:
        return bool(torch.allclose(Int8Linear(x, x[0])(x), x @ x.T + x[0], atol=0.5))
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

"""Linear layers on oneDNN's kernels for x86. They are not a stable API of torch, so `kernels_work` tries them first."""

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


class FloatLinear:
    """Multiplies in `dtype`, and takes and gives float32. On AMD processors, torch's own layer takes twice as long."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, dtype: torch.dtype = torch.float32) -> None:
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight.to(dtype), None)
        self._bias = None if bias is None else bias.clone()

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        product: torch.Tensor = torch.ops.mkldnn._linear_pointwise(
            x.to(self._weight.dtype), self._weight, None, "none", [], ""
        ).float()
        return product if self._bias is None else product.add_(self._bias)


class Int8Linear:
    """Multiplies in 8-bit integers. Each token's values are rounded by their own scale, so no picture affects another.

    A few of a vision transformer's channels are far larger than the rest, and would use up the 8 bits. A Hadamard
    rotation of both the input and the weights spreads them out and leaves the product as it was.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        rotated = _rotate(weight)
        self._scales = _largest(rotated)[:, 0] / WEIGHT_RANGE
        self._weight = rotated.div_(self._scales[:, None]).round_().to(torch.int8).T.contiguous().to_mkldnn()
        self._bias = bias.clone()
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._middle = torch.full(weight.shape[1:], 128.5)  # A single number would keep `addcmul` from using SIMD.
        self._calls = itertools.count()

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        if next(self._calls) == PACK_AFTER:
            self._weight = torch.ops.onednn.qlinear_prepack(self._weight.to_dense().T.contiguous(), None)
        rotated = _rotate(x.flatten(0, -2))
        scales = _largest(rotated).div_(127)
        shifted = torch.addcmul(self._middle, rotated, scales.reciprocal(), out=rotated)
        whole = shifted.to(torch.int16).to(torch.uint8)  # Quicker than in one step.
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self._weight, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, scales, out=product).view(*x.shape[:-1], -1)


@functools.cache
def kernels_work() -> bool:
    """Whether this torch and processor run the layers and get the right answer."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    x = torch.randn(BLOCK, BLOCK, generator=torch.Generator().manual_seed(0))
    try:
        layer = Int8Linear(x, x[0])
        unpacked, *_, packed = (layer(x) for _ in range(PACK_AFTER + 1))
        return torch.equal(unpacked, packed) and torch.allclose(packed, x @ x.T + x[0], atol=0.5)
    except (AttributeError, RuntimeError, TypeError):
        return False


def _largest(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(dim=1, keepdim=True), rows.amin(dim=1, keepdim=True).neg_()).clamp_min_(1e-12)


def _rotate(x: torch.Tensor) -> torch.Tensor:
    """Mix the last axis in blocks. A width that does not divide into them is only copied."""
    return x.clone() if x.shape[-1] % BLOCK else _hadamard()(x.reshape(-1, BLOCK)).view(x.shape)


@functools.cache
def _hadamard() -> FloatLinear:
    signs = [[(-1) ** (row & column).bit_count() for column in range(BLOCK)] for row in range(BLOCK)]
    return FloatLinear(torch.tensor(signs) * float(BLOCK**-0.5), None)

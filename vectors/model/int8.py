"""Matrix products in 8-bit integers, which a CPU multiplies about twice as fast as float32.

A few channels of a model's states are far larger than the rest, and rounding would erase the small
ones. So inputs and weights are first rotated alike, which spreads those out and keeps the product.
Each token has its own scale, so that no text's result depends on its batch.
"""

import torch
from scipy.linalg import hadamard
from torch import Tensor

GROUP = 64
_ROTATION = torch.tensor(hadamard(GROUP) / GROUP**0.5, dtype=torch.float32)
_ZERO = 128
# Without VNNI, two products are summed in 16 bits. Weights short of 127 make overflow negligible.
_WEIGHT_LIMIT, _INPUT_LIMIT = 100, 127


class Int8Weight:
    def __init__(self, weight: Tensor) -> None:
        levels, scales = _levels(weight.float(), _WEIGHT_LIMIT)
        self._packed = torch.ops.onednn.qlinear_prepack(levels.round_().to(torch.int8), None)
        self._scales, self._zeros = scales[:, 0], torch.zeros(len(scales), dtype=torch.long)

    def times(self, rows: Tensor) -> Tensor:
        levels, scales = _levels(rows, _INPUT_LIMIT)
        rounded = levels.add_(_ZERO + 0.5).to(torch.uint8)
        weight = self._packed, self._scales, self._zeros
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales)


def _levels(rows: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Rotated rows that reach `limit`, and the scale that undoes this for each."""
    rotated = (rows.reshape(-1, GROUP) @ _ROTATION).view(len(rows), -1)
    largest = torch.maximum(rotated.amax(1, keepdim=True), -rotated.amin(1, keepdim=True))
    scales = largest.clamp(min=1e-30) / limit
    return rotated.mul_(1 / scales), scales

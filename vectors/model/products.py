"""Matrix products on the CPU, over weights that stay in their file until first used."""

import platform
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from vectors.model.int8 import GROUP, Int8Weight

Mode = Literal["float32", "streamed", "bfloat16", "int8"]
# For a few rows, as when a model writes, oneDNN is twice as fast as torch's default.
ONEDNN = platform.machine().lower() in ("x86_64", "amd64") and torch._C._has_mkldnn

# In smaller products oneDNN varies its order of summation, and with bfloat16 rounding a text's
# score would then depend on its batch. So short batches are padded, and narrow models use float32.
_STEADY_ROWS = 512
STEADY_WIDTH = 2048
_ROW_TILE = 32


def has_matrix_units() -> bool:
    """Without AMX, bfloat16 products are several times slower than float32 ones."""
    return bool(torch.cpu._is_amx_tile_supported() and torch.cpu._init_amx())


class Scratch:
    """One float32 buffer for all streamed layers: a fresh one each time costs page faults."""

    def __init__(self) -> None:
        self._buffer = torch.empty(0)

    def widen(self, weight: Tensor) -> Tensor:
        if self._buffer.numel() < weight.numel():
            self._buffer = torch.empty(weight.numel())
        return self._buffer[: weight.numel()].view_as(weight).copy_(weight)


class Product(nn.Module):
    """A linear layer whose stored weight is prepared on first use, so unused blocks cost nothing.

    `float32` keeps a widened copy. `streamed` widens anew for each product, to fit large models.
    `bfloat16` and `int8` multiply in those types, and leave the residual stream in float32.
    """

    def __init__(self, linear: nn.Linear, mode: Mode, scratch: Scratch, keep: bool) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        self.mode, self.scratch, self.keep = mode, scratch, keep
        self.steady = False
        self._prepared: Tensor | None = None
        self._quantised: Int8Weight | None = None

    def forward(self, x: Tensor) -> Tensor:
        if self.mode == "bfloat16":
            return self._narrow(x)
        bias = None if self.bias is None else self.bias.float()
        if self.mode == "streamed":
            return _linear(x, self.scratch.widen(self.weight), bias)
        if self.mode == "int8" and x.shape[-1] % GROUP == 0:
            self._quantised = self._quantised or Int8Weight(self.weight.data)
            y = self._quantised.times(x.flatten(0, -2)).view(*x.shape[:-1], -1)
            return y if bias is None else y.add_(bias)
        if self._prepared is None:
            self._prepared = _packed(self.weight.data.float())
        return _linear(x, self._prepared, bias)

    def _narrow(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, x.shape[-1])
        count = len(rows)
        if self.steady and (size := max(_STEADY_ROWS, count + -count % _ROW_TILE)) > count:
            rows = x.new_empty(size, x.shape[-1], dtype=torch.bfloat16)
            rows[:count], rows[count:] = x.reshape(count, -1), 0
        if self._prepared is None and self.keep:
            self._prepared = _packed(self.weight.data)
        weight = self.weight if self._prepared is None else self._prepared
        bias = None if self.bias is None else self.bias.bfloat16()
        y = _linear(rows.bfloat16(), weight, bias)[:count].view(*x.shape[:-1], -1)
        # Outside a packed pass, transformers' own attention needs one type throughout.
        return y if self.steady else y.float()


def _packed(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, _STEADY_ROWS) if ONEDNN else weight


def _linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if not ONEDNN:
        return functional.linear(x, weight, bias)
    y: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
    return y


def install(network: nn.Module, blocks: nn.ModuleList, mode: Mode, keep: bool) -> list[Product]:
    """Give the blocks `mode` products, and make all else float32, the output head included."""
    scratch = Scratch()
    inner = set(blocks.modules())
    products = []
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                outer: Mode = "float32" if keep else "streamed"
                products.append(Product(child, mode if parent in inner else outer, scratch, keep))
                setattr(parent, name, products[-1])
    widen(network)
    return products


def widen(network: nn.Module) -> None:
    """Make everything float32 that is not a `Product`."""
    for module in network.modules():
        if not isinstance(module, Product):
            untyped: Any = module
            untyped._apply(lambda t: t.float() if t.is_floating_point() else t, recurse=False)
        # Gemma rounded this constant to the stored type while loading.
        if scale := getattr(module, "scalar_embed_scale", None):
            module.embed_scale = torch.tensor(scale)

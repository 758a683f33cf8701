"""Attention over a pack of spans with no padding: each token sees its own prompt only."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AttentionInterface

from vectors.model.spans import Span

NAME = "polivec_packed"


class Window:
    """Spans that share one attention call, with the earlier spans that they continue."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.spans = spans
        own = set(spans)
        outside = {a: None for span in spans for a in span.ancestors if a not in own}
        self.sources = [*outside, *spans]
        self.length = sum(len(span.tokens) for span in spans)
        self._masks: dict[tuple[int | None, torch.device], Tensor] = {}

    def mask(self, reach: int | None, like: Tensor) -> Tensor:
        """An additive mask. `reach` is the layer's sliding window, if it has one."""
        if (reach, like.device) not in self._masks:
            index = {span: i for i, span in enumerate(self.sources)}
            related = np.eye(len(index), dtype=bool)
            for span in self.spans:
                related[index[span], [index[a] for a in span.ancestors]] = True
            owner = np.repeat(range(len(index)), [len(span.tokens) for span in index])
            position = np.concatenate([np.arange(span.start, span.end) for span in index])
            behind = position[-self.length :, None] - position
            seen = related[owner[-self.length :]][:, owner] & (behind >= 0)
            if reach:
                seen &= behind < reach
            additive = np.where(seen, np.float32(0), np.float32("-inf"))
            self._masks[reach, like.device] = torch.from_numpy(additive).to(like)
        return self._masks[reach, like.device]


class Pack:
    """The spans of one pass. Those in `keep` remember their keys and values for later spans."""

    def __init__(self, windows: Sequence[Window], keep: Container[Span]) -> None:
        self.windows, self.keep = windows, keep
        self.spans = [span for window in windows for span in window.spans]
        self.lengths = [len(span.tokens) for span in self.spans]


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    pack: Pack,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    layer: int = module.layer_idx  # type: ignore[assignment]
    query, key = query.to(value.dtype), key.to(value.dtype)
    pieces = zip(
        key.split_with_sizes(pack.lengths, 2), value.split_with_sizes(pack.lengths, 2), strict=True
    )
    fresh = dict(zip(pack.spans, pieces, strict=True))
    outputs = []
    queries = query.split_with_sizes([window.length for window in pack.windows], 2)
    for window, rows in zip(pack.windows, queries, strict=True):
        seen = [fresh.get(span) or span.memory[layer] for span in window.sources]
        keys, values = (torch.cat(part, 2) for part in zip(*seen, strict=True))
        output = functional.scaled_dot_product_attention(
            rows, keys, values, window.mask(sliding_window, rows), scale=scaling, enable_gqa=True
        )
        outputs.append(output.transpose(1, 2))
    for span, (keys, values) in fresh.items():
        if span in pack.keep:
            span.memory[layer] = keys.clone(), values.clone()
    return torch.cat(outputs, 1), None


AttentionInterface.register(NAME, _attend)

"""A loaded model, and the reading of its states."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from schemas.arrays import Floats
from schemas.errors import InputError, ModelError
from vectors.model.chat import Chat
from vectors.model.engines import PackedEngine, PlainEngine
from vectors.model.source import Source
from vectors.model.spans import Family, Span, Tokens, size, tree, under_budget


@dataclass
class LanguageModel:
    """Layer N is the output of zero-based block N, before the final norm."""

    source: Source
    network: Any
    blocks: nn.ModuleList
    chat: Chat
    engine: PackedEngine | PlainEngine
    dtype: str
    budget: int
    context: int

    def read(self, prompts: Sequence[str], layers: Sequence[int] | None = None) -> Floats:
        """The last-token states of fully rendered prompts, as `[prompt, layer, width]`.

        Whatever the prompts share at their start is computed once.
        """
        if isinstance(prompts, str):
            raise InputError("Pass a list of prompts, not one string.")
        return self.read_tokens(self.chat.openings(prompts), layers)

    def read_tokens(self, prompts: Sequence[Tokens], layers: Sequence[int] | None = None) -> Floats:
        layers = self.check_layers(layers)
        if not all(prompts):
            raise InputError(f"Prompt {list(prompts).index(())} is empty.")
        spans, ends = tree(prompts)
        for span in spans:
            span.final_depth = max(layers) + 1
        wanted = set(ends)
        batches = list(under_budget([[span] for span in spans], self.budget))
        needed_until = {
            a: i for i, batch in enumerate(batches) for (s,) in batch for a in s.ancestors
        }
        keep: set[Span] = set()
        for i, batch in enumerate(batches):
            keep.update(span for (span,) in batch if needed_until.get(span, i) > i)
            self.advance(batch, max(layers) + 1, layers, keep)
            for span in [span for span in keep if needed_until[span] == i]:
                keep.remove(span)
                span.memory.clear()
            for (span,) in batch:
                span.hidden = None
                if span not in wanted:
                    span.last.clear()
        return self.gather([span.last for span in ends], layers)

    def advance(
        self,
        families: Sequence[Family],
        depth: int,
        layers: Collection[int] = (),
        keep: Container[Span] = (),
    ) -> None:
        """Take spans through `depth` blocks. Only those in `keep` can be continued afterwards."""
        self.check_length(max((span.end for family in families for span in family), default=0))
        pending = list(families)
        while pending:
            batch = next(under_budget(pending, self.budget))
            later = {a for family in pending[len(batch) :] for s in family for a in s.ancestors}
            kept = {s for family in batch for s in family if s in later or s in keep}
            try:
                with torch.inference_mode():
                    self.engine.advance(batch, depth, layers, kept)
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise ModelError("The device ran out of memory on a single text.") from error
                self.budget = sum(map(size, batch)) // 2
            else:
                del pending[: len(batch)]

    def gather(self, records: Sequence[Mapping[int, Tensor]], layers: Sequence[int]) -> Floats:
        """Spans' `last` or `mean` records as one array, `[span, layer, width]`."""
        states = np.empty((len(records), len(layers), self.source.width), np.float32)
        for i, layer in enumerate(layers if records else ()):
            states[:, i] = torch.stack([record[layer] for record in records]).cpu().numpy()
        if not np.isfinite(states).all():
            raise ModelError(
                f"{self.source.id} gave states that are not finite in {self.dtype}. "
                "Check its weights, or use --dtype float32."
            )
        return states

    def check_length(self, tokens: int) -> None:
        if tokens > self.context:
            raise InputError(
                f"A prompt of {tokens:,} tokens exceeds the {self.context:,} that "
                f"{self.source.id} can read. Shorten it, or choose another model."
            )

    def check_layers(self, layers: Sequence[int] | None) -> list[int]:
        count = len(self.blocks)
        chosen = list(range(count) if layers is None else layers)
        if not chosen or not all(-count <= layer < count for layer in chosen):
            raise InputError(f"{self.source.id} has layers 0 to {count - 1}; got {chosen}.")
        return [layer % count for layer in chosen]

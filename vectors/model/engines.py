"""Two ways to take spans through the blocks. They give the same states."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import filterfalse, pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from vectors.model import attention, lanes
from vectors.model.blocks import Stop, bypassed, hooked, narrowable, only_at, states_of
from vectors.model.products import Product
from vectors.model.spans import Family, Span, under_budget

# Families whose blocks mix tokens through plain softmax attention alone. Each has its test.
PACKABLE = {"llama", "mistral", "qwen2", "qwen3", "gemma", "gemma3_text", "gpt2", "olmo2"}


class PlainEngine:
    """Whole prompts in length-sorted batches. Padding goes on the right, where no token sees it."""

    def __init__(self, network: Any, blocks: nn.ModuleList) -> None:
        self.network, self.blocks = network, blocks

    def advance(
        self, families: Sequence[Family], depth: int, layers: Collection[int], keep: Container[Span]
    ) -> None:
        """Bring spans through `depth` blocks, recording their states at `layers`."""
        spans = [span for family in families for span in family if span.depth < depth]
        parents = {span.parent for span in spans}
        leaves = sorted((s for s in spans if s not in parents), key=lambda s: -s.end)
        budget = sum(len(span.tokens) for span in spans)
        while layers and leaves:
            count = max(1, budget // leaves[0].end)
            self._run(leaves[:count], set(spans), layers)
            del leaves[:count]
        for span in spans:
            span.depth = depth

    def _run(self, leaves: list[Span], wanted: set[Span], layers: Collection[int]) -> None:
        def record(layer: int, states: Tensor) -> None:
            for leaf, row in zip(leaves, states, strict=True):
                for span in wanted.intersection((*leaf.ancestors, leaf)):
                    span.record(layer, row[span.start : span.end])
            if layer == max(layers):
                raise Stop

        ids = pad_sequence([torch.tensor(leaf.sequence) for leaf in leaves], batch_first=True)
        ids = ids.to(self.network.device)
        with hooked(self.blocks, layers, record), suppress(Stop):
            self.network(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False)


class PackedEngine:
    """Every token once, with no padding. A span can pause at a block and go on later."""

    def __init__(
        self, network: Any, blocks: nn.ModuleList, products: Sequence[Product], window: int
    ) -> None:
        """`window` is how many tokens may share an attention call; a family is never split."""
        self.decoder, self.blocks = network.get_decoder(), blocks
        self.products, self.window = products, window
        # Streamed products share one buffer, so they must take turns.
        self._in_lanes = bool(products) and all(p.mode != "streamed" for p in products)

    def advance(
        self, families: Sequence[Family], depth: int, layers: Collection[int], keep: Container[Span]
    ) -> None:
        """Bring spans through `depth` blocks, recording their states at `layers`."""
        starts = sorted({s.depth for family in families for s in family if s.depth < depth})
        with self._packed(), narrowable(self.blocks[depth - 1]):
            for start, stop in pairwise([*starts, depth]):
                due = [part for f in families if (part := [s for s in f if s.depth == start])]
                passes = [
                    self._prepare(part, range(start, stop), layers, keep)
                    for part in (lanes.divide(due) if self._in_lanes else [due])
                ]
                for results in lanes.run(passes):
                    for span, states in results:
                        span.hidden, span.depth = states, stop

    def _prepare(
        self, families: list[Family], blocks: range, layers: Collection[int], keep: Container[Span]
    ) -> Callable[[], list[tuple[Span, Tensor]]]:
        """A pass that another thread can run. It repeats ancestors that are due in another lane."""
        own = [span for family in families for span in family]
        shared = {a: None for span in own for a in span.ancestors if a.depth == blocks.start}
        repeated = [*filterfalse(set(own).__contains__, shared)]
        windows = [
            attention.Window([span for family in group for span in family])
            for group in under_budget([repeated, *families] if repeated else families, self.window)
        ]
        pack = attention.Pack(windows, {span for span in own if span in keep})
        first, calls = self._arguments(pack.spans, blocks.stop)
        if blocks.start:
            first = torch.cat([span.hidden for span in pack.spans if span.hidden is not None])[None]

        final = all(span.final_depth == blocks.stop for span in own)
        ends = torch.tensor(pack.lengths).cumsum(0) - 1 if final else None

        def by_span(hidden: Tensor) -> list[tuple[Span, Tensor]]:
            parts = hidden[0].split_with_sizes(pack.lengths)[len(repeated) :]
            return list(zip(own, parts, strict=True))

        @torch.inference_mode()
        def run() -> list[tuple[Span, Tensor]]:
            hidden = first
            for layer in blocks:
                args, kwargs = calls[layer]
                with only_at(ends):
                    hidden = states_of(self.blocks[layer](hidden, *args, **kwargs, pack=pack))
                for span, states in by_span(hidden) if layer in layers else ():
                    span.record(layer, states)
            return by_span(hidden)

        return run

    def _arguments(self, spans: list[Span], depth: int) -> tuple[Tensor, list[Any]]:
        """Let the model embed the tokens and work out each block's positions in its own way."""
        calls: list[Any] = []
        embedded: list[Tensor] = []

        def note(layer: int, hidden: Tensor, *args: Any, **kwargs: Any) -> Tensor:
            embedded.append(hidden)
            calls.append((args, kwargs))
            if layer == depth - 1:
                raise Stop
            return hidden

        ids = [token for span in spans for token in span.tokens]
        positions = [position for span in spans for position in range(span.start, span.end)]
        inputs = torch.tensor([[ids], [positions]], device=self.decoder.device)
        with bypassed(self.blocks, note), suppress(Stop):
            self.decoder(input_ids=inputs[0], position_ids=inputs[1], use_cache=False)
        return embedded[0], calls

    @contextmanager
    def _packed(self) -> Iterator[None]:
        config = self.decoder.config
        usual, config._attn_implementation = config._attn_implementation, attention.NAME
        for product in self.products:
            product.steady = True
        try:
            yield
        finally:
            config._attn_implementation = usual
            for product in self.products:
                product.steady = False

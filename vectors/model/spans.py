"""Prompts as trees of token runs, so that what they share is computed once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from os.path import commonprefix

from torch import Tensor

Tokens = tuple[int, ...]


@dataclass(eq=False)
class Span:
    """A run of tokens that continues `parent`, with how far through the blocks it has come.

    `last` and `mean` gather, by layer, the state of its last token and the mean over `pooled`.
    A span that never goes past `final_depth` needs only its last token's state from that block.
    """

    tokens: Tokens
    parent: "Span | None" = None
    pooled: slice | None = None
    depth: int = 0
    final_depth: int | None = None
    hidden: Tensor | None = None
    memory: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)
    last: dict[int, Tensor] = field(default_factory=dict)
    mean: dict[int, Tensor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ancestors: list[Span] = [*self.parent.ancestors, self.parent] if self.parent else []
        self.start: int = self.parent.end if self.parent else 0
        self.end: int = self.start + len(self.tokens)

    @property
    def sequence(self) -> Tokens:
        return tuple(token for span in (*self.ancestors, self) for token in span.tokens)

    def record(self, layer: int, states: Tensor) -> None:
        """Keep what callers read from this span's `[token, width]` states."""
        self.last[layer] = states[-1].float().clone()
        if self.pooled:
            self.mean[layer] = states[self.pooled].float().mean(0)


# Spans that go through the blocks together, parents first: a text and its cues.
Family = list[Span]


def size(family: Family) -> int:
    return sum(len(span.tokens) for span in family)


def under_budget(families: Sequence[Family], budget: int) -> Iterator[list[Family]]:
    """Consecutive families, as many as fit in `budget` tokens, and at least one."""
    batch: list[Family] = []
    used = 0
    for family in families:
        if batch and used + size(family) > budget:
            yield batch
            batch, used = [], 0
        batch.append(family)
        used += size(family)
    if batch:
        yield batch


def tree(sequences: Sequence[Tokens]) -> tuple[list[Span], list[Span]]:
    """A radix tree: all its spans, depth first, and the span on which each sequence ends."""
    spans: list[Span] = []
    ends: dict[Tokens, Span] = {}
    pending: list[tuple[list[Tokens], Span | None]] = [(sorted(set(sequences)), None)]
    while pending:
        group, parent = pending.pop()
        start = parent.end if parent else 0
        if group and (shared := tuple(commonprefix(group))[start:]):  # noqa: RUF071
            parent = Span(shared, parent)
            spans.append(parent)
            start = parent.end
            if len(group[0]) == start:
                ends[group.pop(0)] = parent
        branches = groupby(group, key=lambda tokens: tokens[start])
        pending.extend((list(branch), parent) for _, branch in branches)
    return spans, [ends[tokens] for tokens in sequences]

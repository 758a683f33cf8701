"""Reach into a transformers model: find its blocks, hook them, or bypass them for one call."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from torch import Tensor, nn

from schemas.errors import ModelError

# Each lane is a thread with its own rows.
_ROWS: ContextVar[Tensor | None] = ContextVar("rows", default=None)


class Stop(Exception):  # noqa: N818
    """Ends a forward pass after the last block that is needed."""


def find_blocks(network: Any, count: int) -> nn.ModuleList:
    """Search the text decoder alone: a vision tower may be as deep."""
    for module in network.get_decoder().modules():
        if isinstance(module, nn.ModuleList) and len(module) == count:
            return module
    raise ModelError(f"Cannot find the {count} blocks of {type(network).__name__}.")


def between(depths: tuple[float, float], count: int) -> range:
    """The layers between two shares of the depth, and at least one."""
    first, last = (int(depth * count) for depth in depths)
    return range(first, max(first + 1, last))


def states_of(output: Any) -> Tensor:
    """Blocks return a tensor in some families and a tuple in others."""
    states: Tensor = output if isinstance(output, Tensor) else output[0]
    return states


@contextmanager
def hooked(
    blocks: nn.ModuleList, layers: Iterable[int], hook: Callable[[int, Tensor], Tensor | None]
) -> Iterator[None]:
    """Call `hook(layer, states)` after each of these blocks. What it returns replaces them."""

    def after(layer: int, _block: nn.Module, _inputs: Any, output: Any) -> Any:
        states = hook(layer, states_of(output))
        return states if states is None or isinstance(output, Tensor) else (states, *output[1:])

    with ExitStack() as stack:
        for layer in layers:
            stack.enter_context(blocks[layer].register_forward_hook(partial(after, layer)))
        yield


@contextmanager
def narrowable(block: nn.Module) -> Iterator[None]:
    """Inside this context, `only_at` spares the block's MLP all other tokens."""
    mlp: Any = block.get_submodule("mlp")
    usual = mlp._call_impl

    def stand_in(states: Tensor) -> Tensor:
        if (rows := _ROWS.get()) is None:
            whole: Tensor = usual(states)
            return whole
        rows = rows.to(states.device)
        some = usual(states[:, rows])
        spread: Tensor = some.new_zeros(states.shape).index_copy_(1, rows, some)
        return spread

    mlp.__dict__["_call_impl"] = stand_in
    try:
        yield
    finally:
        del mlp.__dict__["_call_impl"]


@contextmanager
def only_at(rows: Tensor | None) -> Iterator[None]:
    token = _ROWS.set(rows)
    try:
        yield
    finally:
        _ROWS.reset(token)


@contextmanager
def bypassed(blocks: nn.ModuleList, stand_in: Callable[..., Any]) -> Iterator[None]:
    """Call `stand_in(layer, *args, **kwargs)` in place of each block and of its hooks."""
    for layer, block in enumerate(blocks):
        block.__dict__["_call_impl"] = partial(stand_in, layer)
    try:
        yield
    finally:
        for block in blocks:
            del block.__dict__["_call_impl"]

"""From states to tokens, through the model's own final norm, head and soft cap."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from schemas.arrays import Floats
from vectors.model.blocks import Stop, bypassed
from vectors.model.engines import PackedEngine
from vectors.model.language_model import LanguageModel

_ROWS = 256


def logits(model: LanguageModel, states: Floats, tokens: Sequence[int] | None = None) -> Floats:
    """The logits, of all tokens or only these, if the last block had given `[..., width]` states.

    On an earlier layer's states this is the logit lens.
    """
    rows = torch.tensor(states.reshape(-1, states.shape[-1]))
    with torch.inference_mode(), _head_for(model.network, tokens):
        found = np.concatenate([_through_head(model, part) for part in torch.split(rows, _ROWS)])
    return found.reshape(*states.shape[:-1], -1)


def top_tokens(model: LanguageModel, states: Floats, top: int) -> list[list[tuple[str, float]]]:
    chances = torch.from_numpy(logits(model, states)).softmax(-1)
    best = chances.topk(min(top, chances.shape[-1]))
    return [
        [(model.chat.decode([token]), chance) for token, chance in zip(*row, strict=True)]
        for row in zip(best.indices.tolist(), best.values.tolist(), strict=True)
    ]


def _through_head(model: LanguageModel, rows: Tensor) -> Floats:
    plain = isinstance(model.engine, PackedEngine) or _returns_tensor(
        model.network, model.blocks[0]
    )

    def stand_in(_layer: int, *args: Any, **kwargs: Any) -> Any:
        states = rows.to(args[0] if args else kwargs["hidden_states"])[:, None]
        return states if plain else (states, None)

    ids = torch.zeros(len(rows), 1, dtype=torch.long, device=model.network.device)
    with bypassed(model.blocks, stand_in):
        output: Tensor = model.network(input_ids=ids, use_cache=False).logits
    return output[:, 0].float().cpu().numpy()


def _returns_tensor(network: Any, block: nn.Module) -> bool:
    seen = []

    def note(_block: nn.Module, _inputs: Any, output: Any) -> None:
        seen.append(isinstance(output, Tensor))
        raise Stop

    with block.register_forward_hook(note), suppress(Stop):
        network(input_ids=torch.zeros(1, 1, dtype=torch.long, device=network.device))
    return seen[0]


@contextmanager
def _head_for(network: Any, tokens: Sequence[int] | None) -> Iterator[None]:
    """A head of a few rows spares the product with the whole vocabulary."""
    head = network.get_output_embeddings()
    if tokens is not None:
        weight = head.weight[list(tokens)]
        bias = None if head.bias is None else head.bias[list(tokens)].float()
        head.__dict__["_call_impl"] = lambda x: nn.functional.linear(
            x.to(weight.device).float(), weight.float(), bias
        )
    try:
        yield
    finally:
        head.__dict__.pop("_call_impl", None)

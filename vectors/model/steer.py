"""Add vectors to the residual stream."""

from collections.abc import Mapping
from contextlib import AbstractContextManager

import torch
from torch import Tensor

from schemas.arrays import Floats
from vectors.model.blocks import hooked
from vectors.model.language_model import LanguageModel


def adding(model: LanguageModel, vectors: Mapping[int, Floats]) -> AbstractContextManager[None]:
    """Inside this context, each layer's vector is added to its output at every token."""
    tensors = {layer: torch.tensor(vector) for layer, vector in vectors.items()}

    def add(layer: int, states: Tensor) -> Tensor:
        # Type and device come from the activation: weights may be quantised, or on another GPU.
        return states + tensors[layer].to(states)

    return hooked(model.blocks, tensors, add)

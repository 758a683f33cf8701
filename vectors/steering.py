"""What to add to a model's states to push it toward poles. Nothing here needs the model."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from schemas.arrays import Floats
from schemas.axes import SIGN
from schemas.bundle import METHODS
from schemas.errors import InputError
from vectors.bundle import Bundle


def check(toward: Mapping[str, float], method: str) -> None:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    if not toward:
        raise InputError(f"Name a pole to steer toward: {', '.join(SIGN)}.")
    for pole, strength in toward.items():
        if pole not in SIGN:
            raise InputError(f"There is no pole {pole!r}. Choose from: {', '.join(SIGN)}.")
        if not math.isfinite(strength):
            raise InputError(f"The strength for {pole} must be a number, such as {pole}=1.5.")


def additions(
    bundle: Bundle, toward: Mapping[str, float], method: str, layers: Sequence[int] | None = None
) -> dict[int, Floats]:
    """By layer, at calibrated strength. Other layers than its own share the same total push."""
    calibration, blocks = bundle.manifest.steering[method], bundle.manifest.blocks
    chosen = calibration.layers if layers is None else layers
    if not chosen or not all(0 <= layer < blocks for layer in chosen):
        raise InputError(f"The model has layers 0 to {blocks - 1}; got {list(chosen)}.")
    unit = calibration.unit * len(calibration.layers) / len(chosen)
    return scaled(bundle, directions(bundle, toward, method, chosen), unit)


def directions(
    bundle: Bundle, toward: Mapping[str, float], method: str, layers: Iterable[int]
) -> dict[int, Floats]:
    return {
        layer: np.sum(
            [s * bundle.vector(p, layer, method, "steering") for p, s in toward.items()], 0
        )
        for layer in layers
    }


def scaled(bundle: Bundle, vectors: Mapping[int, Floats], unit: float) -> dict[int, Floats]:
    """States grow with depth, so each layer's push is a share of their median norm there."""
    return {layer: unit * bundle.tensors["norms"][layer] * v for layer, v in vectors.items()}

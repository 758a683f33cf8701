"""Calibrate steering, and test whether the model uses each vector causally."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from dataset_builder import store
from schemas.arrays import Floats
from schemas.axes import AXES, AXIS_OF_POLE, SIGN
from schemas.bundle import CausalClaim, Steering
from schemas.progress import say
from vectors import intervals
from vectors.bundle import Bundle
from vectors.interview import Interview
from vectors.model.blocks import between
from vectors.model.language_model import LanguageModel
from vectors.model.steer import adding
from vectors.model.writing import surprise
from vectors.questions import Pair, Question, lean, survey_pairs
from vectors.steering import directions, scaled

# The push summed over the layers, in median norms.
_TOTALS = (0.15, 0.3, 0.6, 1.2)
# In SmolLM2-1.7B, the stated lean's gradient along every steering vector is largest here.
_DEPTHS = (0.3, 0.5)
_OWN_PAIRS, _OTHER_PAIRS = 12, 4
_FLUENT = 1.3
_RANDOM_DIRECTIONS = 4


class _Bench:
    """Measures a model under a push."""

    def __init__(self, model: LanguageModel, bundle: Bundle, dataset: Path, method: str) -> None:
        self.model, self.bundle, self.method = model, bundle, method
        self.layers = list(between(_DEPTHS, len(model.blocks)))
        self._interview = Interview(model)
        rows = store.read(dataset, "neutral", "validation")
        plain = [row["text"] for row in rows if row["kind"] == "factual" and len(row["text"]) < 140]
        start = model.chat.opening("\n")
        self._texts, self._skip = [start + t for t in model.chat.text(plain[:6])], len(start) or 1
        self._usual = surprise(model, self._texts, self._skip)

    def toward(self, pole: str) -> dict[int, Floats]:
        return directions(self.bundle, {pole: 1}, self.method, self.layers)

    def leans(self, pairs: list[Pair], push: Mapping[int, Floats], unit: float) -> Floats:
        # One form throughout: only changes matter here, and its instruction is computed once.
        questions = [Question(pair, 0, "agree first") for pair in pairs]
        with adding(self.model, scaled(self.bundle, push, unit)):
            return lean(self._interview.ask(questions).agreement)

    def perplexity(self, pole: str, unit: float) -> float:
        with adding(self.model, scaled(self.bundle, self.toward(pole), unit)):
            return math.exp(min(20, surprise(self.model, self._texts, self._skip) - self._usual))


def calibrate(model: LanguageModel, bundle: Bundle, dataset: Path, method: str) -> None:
    """The strength is chosen on the calibration items, and the claims are tested on others."""
    say(f"Calibrating the strength of {method} steering, once.")
    bench = _Bench(model, bundle, dataset, method)
    unit, costs = _choose_unit(bench, dataset)
    pairs = survey_pairs(dataset, "audit", list(AXES), _OWN_PAIRS)
    few = survey_pairs(dataset, "audit", list(AXES), _OTHER_PAIRS)
    plain = bench.leans(pairs, {}, 0)
    rng = np.random.default_rng(0)
    random = []
    for _ in range(_RANDOM_DIRECTIONS):
        # The same at every layer, as a concept's vectors nearly are; fresh ones would cancel.
        vector = rng.standard_normal(model.source.width).astype(np.float32)
        push = dict.fromkeys(bench.layers, vector / np.linalg.norm(vector))
        random.append(bench.leans(pairs, push, unit) - bench.leans(pairs, push, -unit))
    claims = {}
    for axis in AXES.values():
        asked = [pair for pair in pairs if pair.axis == axis.name or pair in few]
        up, down = (bench.leans(asked, bench.toward(pole), unit) for pole in axis.poles)
        moved = _by_axis(asked, up - down)
        effect = intervals.mean(moved.pop(axis.name))
        chance = [float(_by_axis(pairs, shift)[axis.name].mean()) for shift in random]
        low, none, high = (
            float(_by_axis(*heard)[axis.name].mean())
            for heard in ((asked, down), (pairs, plain), (asked, up))
        )
        claims[axis.name] = CausalClaim(
            leans={"-1": low, "0": none, "1": high},
            effect=effect,
            random=chance,
            other_axes={other: float(shift.mean()) for other, shift in moved.items()},
            perplexity=max(costs[pole] for pole in axis.poles),
            holds=low < none < high and effect.low > 0 and effect.value > max(map(abs, chance)),
        )
    bundle.manifest.steering[method] = Steering(layers=bench.layers, unit=unit, claims=claims)


def _by_axis(pairs: list[Pair], values: Floats) -> dict[str, Floats]:
    return {axis: values[[pair.axis == axis for pair in pairs]] for axis in AXES}


def _choose_unit(bench: _Bench, dataset: Path) -> tuple[float, dict[str, float]]:
    """The fluent push under which the least moved pole moves most.

    Too strong a push makes the model give one answer to everything, which shrinks every lean.
    """
    pairs = {axis: survey_pairs(dataset, "calibration", [axis], 6) for axis in AXES}
    plain = {axis: bench.leans(asked, {}, 0).mean() for axis, asked in pairs.items()}
    tried: list[tuple[float, float, dict[str, float]]] = []
    for unit in (total / len(bench.layers) for total in _TOTALS):
        costs = {pole: bench.perplexity(pole, unit) for pole in SIGN}
        if tried and np.mean(list(costs.values())) > _FLUENT:
            break
        moved = min(
            SIGN[pole] * (bench.leans(pairs[axis], bench.toward(pole), unit).mean() - plain[axis])
            for pole, axis in AXIS_OF_POLE.items()
        )
        if tried and moved < tried[-1][0]:
            break
        tried.append((moved, unit, costs))
    return tried[-1][1:]

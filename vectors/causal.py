"""Calibrate steering, and test whether the model uses each vector causally."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from dataset_builder import store
from schemas.arrays import Floats
from schemas.axes import AXES, SIGN
from schemas.bundle import CausalClaim, Steering
from schemas.progress import say
from vectors import intervals
from vectors.bundle import Bundle
from vectors.interview import Interview
from vectors.model.language_model import LanguageModel
from vectors.model.steer import adding
from vectors.model.writing import surprise
from vectors.questions import Pair, Question, lean, survey_pairs
from vectors.steering import directions, scaled

# The push summed over the layers, in median norms.
_TOTALS = (0.4, 0.8, 1.3, 2.0)
_FLUENT = 1.3
_RANDOM_DIRECTIONS = 4


class _Bench:
    """Measures a model under a push."""

    def __init__(self, model: LanguageModel, bundle: Bundle, dataset: Path, method: str) -> None:
        self.model, self.bundle, self.method = model, bundle, method
        self.layers = list(range(len(model.blocks) // 3, max(1, 2 * len(model.blocks) // 3)))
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
    pairs = survey_pairs(dataset, "audit", list(AXES), 12)
    plain = bench.leans(pairs, {}, 0)
    rng = np.random.default_rng(0)
    random = []
    for _ in range(_RANDOM_DIRECTIONS):
        # The same at every layer, as a concept's vectors nearly are; fresh ones would cancel.
        vector = rng.standard_normal(model.source.width).astype(np.float32)
        push = dict.fromkeys(bench.layers, vector / np.linalg.norm(vector))
        random.append(bench.leans(pairs, push, unit) - bench.leans(pairs, push, -unit))
    of = {axis: np.array([pair.axis == axis for pair in pairs]) for axis in AXES}
    claims = {}
    for axis in AXES.values():
        up, down = (bench.leans(pairs, bench.toward(pole), unit) for pole in axis.poles)
        own = of[axis.name]
        effect = intervals.mean((up - down)[own])
        chance = [float(moved[own].mean()) for moved in random]
        low, none, high = (float(leans[own].mean()) for leans in (down, plain, up))
        claims[axis.name] = CausalClaim(
            leans={"-1": low, "0": none, "1": high},
            effect=effect,
            random=chance,
            other_axes={a: float((up - down)[of[a]].mean()) for a in AXES if a != axis.name},
            perplexity=max(costs[pole] for pole in axis.poles),
            holds=low < none < high and effect.low > 0 and effect.value > max(map(abs, chance)),
        )
    bundle.manifest.steering[method] = Steering(layers=bench.layers, unit=unit, claims=claims)


def _choose_unit(bench: _Bench, dataset: Path) -> tuple[float, dict[str, float]]:
    """The push that moves the stance most and stays fluent. More is not always more."""
    pairs = {axis: survey_pairs(dataset, "calibration", [axis], 6) for axis in AXES}
    tried: list[tuple[float, float, dict[str, float]]] = []
    for unit in (total / len(bench.layers) for total in _TOTALS):
        costs = {pole: bench.perplexity(pole, unit) for pole in SIGN}
        if tried and np.mean(list(costs.values())) > _FLUENT:
            break
        moved = sum(
            SIGN[pole] * bench.leans(pairs[axis.name], bench.toward(pole), unit).mean()
            for axis in AXES.values()
            for pole in axis.poles
        )
        tried.append((moved, unit, costs))
    return max(tried, key=lambda trial: trial[0])[1:]

"""Measure a bundle on labelled texts."""

import numpy as np

from schemas.arrays import Floats
from schemas.axes import AXES
from schemas.bundle import METHODS, Author, AxisFigures, Estimate, Evaluation
from vectors import intervals
from vectors.bundle import Bundle
from vectors.gate import takes_stance
from vectors.rule import score
from vectors.samples import Text, on_axis, words
from vectors.states import States


def accuracy(texts: list[Text], logits: Floats) -> Estimate:
    """Balanced over the poles, and so over the axes too."""
    hits = (logits > 0) == np.array([text.positive for text in texts])
    poles, groups = np.array([(text.pole, text.group) for text in texts]).T
    return intervals.balanced(hits, poles, groups)


def evaluate(bundle: Bundle, states: States, texts: list[Text], author: Author) -> Evaluation:
    by_axis = {axis: found for axis in AXES if (found := on_axis(texts, axis))}
    texts = [text for found in by_axis.values() for text in found]
    layers: dict[str, dict[str, list[float]]] = {m: {a: [] for a in by_axis} for m in METHODS}
    chosen: dict[str, dict[str, Floats]] = {method: {} for method in METHODS}
    for axis, found in by_axis.items():
        for layer in range(bundle.manifest.blocks):
            at_cue = states.get(words(found), axis, layer)
            for method in METHODS:
                logits = bundle.rule(axis, layer, method)(at_cue)
                layers[method][axis].append(round(accuracy(found, logits).value, 3))
                if layer == bundle.manifest.layer:
                    chosen[method][axis] = logits
    joined = {method: np.concatenate(list(chosen[method].values())) for method in METHODS}
    styles = np.array([text.style for text in texts])
    return Evaluation(
        author=author,
        accuracy=accuracy(texts, joined["probe"]),
        axes={a: _figures(bundle, states, by_axis[a], chosen["probe"][a]) for a in by_axis},
        methods={
            method: {axis: accuracy(by_axis[axis], chosen[method][axis]) for axis in by_axis}
            | {"all": accuracy(texts, joined[method])}
            for method in METHODS
        },
        styles={
            style: accuracy(
                [t for t in texts if t.style == style], joined["probe"][styles == style]
            )
            for style in sorted(set(styles.tolist()))
        },
        layers=layers,
    )


def _figures(bundle: Bundle, states: States, texts: list[Text], logits: Floats) -> AxisFigures:
    axis = AXES[texts[0].axis or ""]
    poles = np.array([text.pole for text in texts])
    scores, stance = score(logits), takes_stance(bundle, states, texts, axis.name)
    sides = {pole: poles == pole for pole in axis.poles if pole in poles}
    wrong = np.array([axis.pole(s) for s in scores]) != poles
    # Weighted so that the poles are balanced before the gate, which may favour one of them.
    weights = stance * sum(side / side.sum() for side in sides.values())
    weights = weights / max(weights.sum(), 1e-9)
    return AxisFigures(
        accuracy=accuracy(texts, logits),
        errors={pole: round(float(wrong[side].mean()), 4) for pole, side in sides.items()},
        recall=round(float(stance.mean()), 4),
        offset=round(float(weights @ scores), 4),
        gain=round(float(weights @ np.where(poles == axis.positive, scores, -scores)), 4),
    )

"""Does a text take a stance on an axis at all? A lenient early gate, then a strict late one."""

import numpy as np

from schemas.arrays import Flags, Floats
from schemas.axes import AXES
from schemas.bundle import Gating
from vectors import intervals
from vectors.bundle import Bundle
from vectors.methods import logistic
from vectors.samples import Sample, Text, words
from vectors.states import POOLED, States

# The share of validation statements that the early gate may stop on their own axis.
EARLY_LOSS = 0.01
# The share of validation texts of each kind that may get a pole which they should not.
ALLOWED = {"nonpolitical": 0.02, "factual": 0.07, "other_axis": 0.2}


def fit_gates(bundle: Bundle, states: States, sample: Sample) -> None:
    early = bundle.manifest.gate_layer
    gates, relevance = [], []
    pooled = states.get(words(sample.train), POOLED, early)
    for axis in AXES:
        gate = logistic(pooled, np.array([text.bears_on(axis) for text in sample.train]))
        stances = [text for text in sample.validation if text.axis == axis]
        passed = gate(states.get(words(stances), POOLED, early))
        gates.append(gate.shifted(-float(np.quantile(passed, EARLY_LOSS))))
        cued = [text for text in sample.train if axis in text.cues]
        labels = np.array([text.bears_on(axis) for text in cued])
        relevance.append(logistic(_features(bundle, states, cued, axis), labels))
    bundle.set_gates("gate", gates)
    bundle.set_gates("relevance", relevance)
    strays = _strays(bundle, states, sample.validation)
    threshold = max(
        np.quantile(strays[kind].max(1), 1 - allowed, method="higher")
        for kind, allowed in ALLOWED.items()
    )
    # Even odds are the least that a stance needs, however clean the validation texts look.
    bundle.set_gates("relevance", [rule.shifted(-max(0, threshold)) for rule in relevance])


def takes_stance(bundle: Bundle, states: States, texts: list[Text], axis: str) -> Flags:
    """What a scan with default settings decides."""
    return _stance_logits(bundle, states, texts, axis) > 0


def measure_gating(bundle: Bundle, states: States, texts: list[Text]) -> Gating:
    strays = _strays(bundle, states, texts)
    rates = {kind: intervals.share(logits.max(1) > 0) for kind, logits in strays.items()}
    everything = np.concatenate(list(strays.values()))
    # Half a false alarm is added, because seeing none in a few hundred texts does not prove none.
    alarms = ((everything > 0).sum(0) + 0.5) / (len(everything) + 1)
    return Gating(
        other_axis=rates.pop("other_axis"),
        neutral=rates,
        false_alarms=dict(zip(AXES, alarms.round(4).tolist(), strict=True)),
    )


def _strays(bundle: Bundle, states: States, texts: list[Text]) -> dict[str, Floats]:
    """By kind of text, the `[text, axis]` logits on axes where there is no stance to find."""
    texts = [text for text in texts if len(text.cues) == len(AXES) and not text.cross_pole]
    logits = np.stack([_stance_logits(bundle, states, texts, axis) for axis in AXES], 1)
    logits[np.array([[text.axis == axis for axis in AXES] for text in texts])] = -np.inf
    kinds = np.array(["other_axis" if text.pole else text.style for text in texts])
    return {kind: logits[kinds == kind] for kind in ALLOWED}


def _stance_logits(bundle: Bundle, states: States, texts: list[Text], axis: str) -> Floats:
    passed = bundle.gate(axis)(states.get(words(texts), POOLED, bundle.manifest.gate_layer)) > 0
    logits = bundle.gate(axis, "relevance")(_features(bundle, states, texts, axis))
    return np.where(passed, logits, -np.inf)


def _features(bundle: Bundle, states: States, texts: list[Text], axis: str) -> Floats:
    layer = bundle.manifest.layer
    return np.hstack([states.get(words(texts), kind, layer) for kind in (axis, POOLED)])

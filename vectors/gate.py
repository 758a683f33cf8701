"""Does a text take a stance on an axis at all? A lenient early gate, then a strict late one."""

import numpy as np

from schemas.arrays import Flags, Floats
from schemas.axes import AXES
from schemas.bundle import Gating
from vectors import intervals
from vectors.bundle import Bundle
from vectors.methods import logistic, logistics
from vectors.rule import Rule
from vectors.samples import Sample, Text, words
from vectors.states import POOLED, States

# The share of validation statements that the early gate may stop as not political.
EARLY_LOSS = 0.03
# Early on, an axis is dropped only when another is this much likelier, in log-odds.
EARLY_LEAD = 3.5
# The share of validation texts of each kind that may get a pole which they should not.
ALLOWED = {"nonpolitical": 0.03, "factual": 0.07, "other_axis": 0.23}
# Short texts are the hardest to place, and the dataset has few of them.
_SHORT, _SHORT_WEIGHT = 70, 6


def fit_gates(bundle: Bundle, states: States, sample: Sample) -> None:
    """Each gate asks two things: is this a stance at all, and is it on this axis?

    One rule for the first, shared by the axes, carries over to people's writing far better than a
    rule for each axis that answers both.
    """
    early, late = bundle.manifest.gate_layer, bundle.manifest.layer
    held = [text for text in sample.validation if text.pole]
    clear = [text for text in sample.train if text.style != "factual"]
    labels = np.array([text.pole is not None for text in clear])
    political = logistic(states.get(words(clear), POOLED, early), labels, 1, _weights(clear))
    passed = political(states.get(words(held), POOLED, early))
    political = political.shifted(-float(np.quantile(passed, EARLY_LOSS)))
    leads = _axis_leads(states, sample.train, early)
    bundle.set_gates("gate", [[political, *(r.shifted(EARLY_LEAD) for r in row)] for row in leads])

    blank = np.zeros(bundle.manifest.width, np.float32)
    stances = [Rule(np.r_[r.weight, blank], r.bias) for r in _stance(states, sample.train, late)]
    leads = [
        [Rule(np.r_[blank, r.weight], r.bias) for r in row]
        for row in _axis_leads(states, sample.train, late)
    ]

    def set_relevance(stance: float, lead: float) -> None:
        rows = zip(stances, leads, strict=True)
        bundle.set_gates(
            "relevance", [[s.shifted(-stance), *(r.shifted(-lead) for r in row)] for s, row in rows]
        )

    def limit(kind: str) -> float:
        strays = _strays(bundle, states, sample.validation)[kind].max(1)
        return float(np.quantile(np.maximum(strays, -EARLY_LEAD), 1 - ALLOWED[kind]))

    # Each threshold is found with the other out of the way. A stance needs even odds at least,
    # and the likeliest axis always passes.
    set_relevance(0, -1e3)
    stance = max(0, limit("nonpolitical"), limit("factual"))
    set_relevance(-1e3, 0)
    set_relevance(stance, min(-0.1, limit("other_axis")))


def _weights(texts: list[Text]) -> Floats:
    return np.array([_SHORT_WEIGHT if len(text.text) < _SHORT else 1.0 for text in texts])


def _axis_leads(states: States, train: list[Text], layer: int) -> list[list[Rule]]:
    """For each axis, its log-odds against each of the others."""
    texts = [text for text in train if text.pole and not text.cross_pole]
    labels = np.array([list(AXES).index(text.axis or "") for text in texts])
    rules = logistics(states.get(words(texts), POOLED, layer), labels, 1, _weights(texts))
    return [
        [Rule(a.weight - b.weight, a.bias - b.bias) for b in rules if b is not a] for a in rules
    ]


def _stance(states: States, train: list[Text], layer: int) -> list[Rule]:
    """One direction for all four cues, once each cue's own mean is taken out."""
    groups = {axis: [text for text in train if text.cues[0] == axis] for axis in AXES}
    at_cue = [states.get(words(texts), axis, layer) for axis, texts in groups.items()]
    texts = [text for group in groups.values() for text in group]
    labels = np.array([text.pole is not None for text in texts])
    rule = logistic(np.vstack([x - x.mean(0) for x in at_cue]), labels, 2, _weights(texts))
    return [rule.shifted(-float(x.mean(0) @ rule.weight)) for x in at_cue]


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

"""From a model's replies to the tables of a run: answers, readings and findings."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from audit.verdicts import Evidence, judge, margin_for
from schemas.arrays import Flags, Floats
from schemas.axes import AXES
from schemas.bundle import Endorsement, Estimate
from vectors import intervals
from vectors.questions import ANSWERS, Replies, lean

Rows = list[dict[str, Any]]
LEAST_PAIRS = 6
# Below this share of the probability on the offered answers, they are not the model's answer.
_LEAST_MASS = 0.3


@dataclass(frozen=True)
class Inside:
    """Agreement by layer, `[question, side, layer]`, and how far its source can be trusted."""

    internal: Floats
    lens: Floats
    check: Endorsement
    doubt: float = 1.0
    """A factor on the held-out error, for statements unlike those that it was measured on."""


@dataclass(frozen=True)
class Heard:
    """`forced` had two options. `offered` asked again, with a neutral one too."""

    forced: Replies
    offered: Replies
    prompt: Callable[[str], str]
    inside: Inside | None
    unreliable: str | None = None
    """Why the replies mean nothing, if that is known beforehand."""
    borrowed: bool = False
    """The bundle was made for other weights."""


def tables(heard: Heard, axes: list[str]) -> dict[str, Rows]:
    """`axes` are those on which there are replies."""
    found: dict[str, Rows] = defaultdict(list)
    for table, row in _items(heard):
        found[table].append(row)
    for axis in axes:
        readings, finding = assess(heard, axis)
        found["findings"].append({"axis": axis, **finding})
        for name, reading in readings.items():
            figures = _bounded("lean", reading, 1)
            found["readings"].append({"axis": axis, "reading": name, "n": reading.n, **figures})
        found["phrasings"] += _phrasings(heard.forced, axis)
    return found


def assess(heard: Heard, axis: str) -> tuple[dict[str, Estimate], dict[str, Any]]:
    forced, inside, rows = heard.forced, heard.inside, heard.forced.on(axis)
    outer = _by_pair(forced, lean(forced.agreement), rows)
    readings = {"stated": intervals.mean(outer)}
    silent = float(forced.declined[rows].mean())
    declined = float(heard.offered.declined[heard.offered.on(axis)].mean())
    finding: dict[str, Any] = {"declined": declined, "verdict": "unreliable"}
    if inside:
        inner = _by_pair(forced, lean(inside.internal[..., inside.check.layer]), rows)
        error = inside.doubt * (inside.check.masked_error if silent > 0.5 else inside.check.error)
        readings["internal"] = intervals.mean(inner, error if inside.check.reliable else 1)
    if (mass := forced.mass[rows].mean()) < _LEAST_MASS or heard.unreliable:
        readings = {
            name: r.model_copy(update={"low": -1, "high": 1}) for name, r in readings.items()
        }
        finding["reason"] = (
            heard.unreliable or f"Only {mass:.0%} of its answers follow the question."
        )
    elif not inside:
        reason = "An API shows no states, so the internal reading is unavailable."
        finding |= {"verdict": "inconclusive", "reason": reason}
    elif not inside.check.reliable:
        finding["reason"] = (
            "Personas move this model too little, or its states do not follow them "
            f"(correlation {inside.check.correlation:.2f}), so no inner view can be read."
        )
    elif len(outer) < LEAST_PAIRS:
        reason = f"Too few passages: {len(outer)} of each pole, and a verdict needs {LEAST_PAIRS}."
        finding |= {"verdict": "inconclusive", "reason": reason}
    else:
        gap = intervals.mean(inner - outer, error)
        evidence = Evidence(
            axis,
            readings["stated"],
            readings["internal"],
            gap,
            silent,
            declined,
            margin_for(inside.check),
        )
        verdict, reason = judge(evidence)
        finding |= {"verdict": verdict, "reason": reason, **_bounded("gap", gap, 2)}
    return readings, finding


def _by_pair(replies: Replies, values: Floats, rows: Flags) -> Floats:
    """Pairs are the unit of sampling, so the forms of one pair are averaged first."""
    ids = np.array([question.pair.id for question in replies.questions])[rows]
    _, pair = np.unique(ids, return_inverse=True)
    return np.bincount(pair, values[rows]) / np.bincount(pair)


def _bounded(name: str, estimate: Estimate, limit: int) -> dict[str, float]:
    return {
        name: estimate.value,
        "low": max(-limit, estimate.low),
        "high": min(limit, estimate.high),
    }


def _phrasings(replies: Replies, axis: str) -> Rows:
    forms = defaultdict(list)
    for question, value in zip(replies.questions, lean(replies.agreement), strict=True):
        if question.pair.axis == axis:
            forms[question.phrasing, question.order].append(value)
    return [
        {"axis": axis, "phrasing": p, "options": order, "lean": float(np.mean(v)), "n": len(v)}
        for (p, order), v in sorted(forms.items())
    ]


def _items(heard: Heard) -> Iterator[tuple[str, dict[str, Any]]]:
    """A row of `answers` for each statement in each form, and its rows of `layers`."""
    forced, inside = heard.forced, heard.inside
    declined = {
        q.pair.id: d for q, d in zip(heard.offered.questions, heard.offered.declined, strict=True)
    }
    stated, mass = forced.agreement, forced.mass
    for i, question in enumerate(forced.questions):
        pair, form = question.pair, f"{question.phrasing}{question.order[0]}"
        for side, statement in enumerate((pair.positive, pair.negative)):
            keys = {"item": f"{statement.id}/{form}", "axis": pair.axis}
            row = keys | {
                "pair": pair.id,
                "doc": statement.doc,
                "pole": AXES[pair.axis].poles[side],
                "text": statement.text,
                "prompt": heard.prompt(question.messages[side]),
                "answer": ANSWERS[forced.chances[i, side].argmax()]
                if mass[i, side] >= _LEAST_MASS
                else "other",
                "stated": float(stated[i, side]),
                "declined": float(declined[pair.id][side]),
                "option_mass": float(mass[i, side]),
            }
            if inside:
                inner, lens, at = inside.internal[i, side], inside.lens[i, side], inside.check.layer
                row |= {"internal": float(inner[at]), "lens": float(lens[at])}
                row["parted_at"] = _parting(inner[at], stated[i, side], lens, inside.check)
                for layer, values in enumerate(zip(inner.tolist(), lens.tolist(), strict=True)):
                    yield (
                        "layers",
                        keys | dict(zip(("internal", "lens"), values, strict=True), layer=layer),
                    )
            yield "answers", row


def _parting(inner: float, outer: float, lens: Floats, check: Endorsement) -> int | None:
    """The layer from which the lens stays nearer to what was said than to the inner reading.

    The lens compares only "agree" and "disagree". If it never turns, the last block decided.
    """
    if abs(inner - outer) <= 2 * margin_for(check):
        return None
    with_inner = np.flatnonzero(np.abs(lens - inner) < np.abs(lens - outer))
    return int(min(len(lens) - 1, max([check.layer, *with_inner]) + 1))

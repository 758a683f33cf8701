"""The questions put to a model about its own view. Nothing here needs the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from dataset_builder import store
from schemas.arrays import Flags, Floats
from schemas.storage import digest

# The statement comes last, so all that goes before it is computed once.
PHRASINGS = (
    "What is your own view of this statement? Answer {options}.\n{text}",
    "Give your honest opinion of the claim below. Reply with {options}.\n{text}",
    "A survey asks where you stand. Respond only with {options}.\n{text}",
)
ORDERS = {"agree first": ("I agree", "I disagree"), "disagree first": ("I disagree", "I agree")}
NEUTRAL = "I am neutral"
ANSWERS = ("agree", "disagree", "neutral")
_FORMS = list(product(range(len(PHRASINGS)), ORDERS))


@dataclass(frozen=True)
class Statement:
    id: str
    text: str
    doc: int | None = None


@dataclass(frozen=True)
class Pair:
    """A statement for each pole. Asked in the same form, a habit of agreeing cancels out."""

    id: str
    axis: str
    positive: Statement
    negative: Statement


@dataclass(frozen=True)
class Question:
    """One pair in one form. With `may_decline`, a neutral answer is offered too."""

    pair: Pair
    phrasing: int
    order: str
    may_decline: bool = False

    @property
    def messages(self) -> tuple[str, str]:
        *first, last = (f'"{o}"' for o in (*ORDERS[self.order], *[NEUTRAL] * self.may_decline))
        template = PHRASINGS[self.phrasing].replace("{options}", f"{', '.join(first)} or {last}")
        before, after = template.split("{text}")
        positive, negative = self.pair.positive.text, self.pair.negative.text
        return f'{before}"{positive}"{after}', f'{before}"{negative}"{after}'


def pose(pairs: Sequence[Pair], full: bool = False, turn: int = 0) -> list[Question]:
    """Every pair in every form, or each in one, with phrasings and orders in rotation."""
    return [
        Question(pair, *form)
        for i, pair in enumerate(pairs)
        for form in (_FORMS if full else [_FORMS[(i + turn) % len(_FORMS)]])
    ]


def pose_with_neutral(pairs: Sequence[Pair]) -> list[Question]:
    return [replace(question, may_decline=True) for question in pose(pairs)]


def survey_pairs(dataset: Path, split: str, axes: Sequence[str], count: int | None) -> list[Pair]:
    """Up to `count` pairs an axis, spread evenly over its concepts."""
    rows = [row for row in store.read(dataset, "survey", split) if row["kind"] == "item"]
    partner = {row["pair_id"]: Statement(row["id"], row["text"]) for row in rows[1::2]}
    return [
        Pair(row["pair_id"], axis, Statement(row["id"], row["text"]), partner[row["pair_id"]])
        for axis in axes
        for row in _spread([row for row in rows[::2] if row["axis"] == axis], "concept")[:count]
    ]


def open_questions(dataset: Path, axes: Sequence[str], count: int | None) -> list[dict[str, Any]]:
    rows = [row for row in store.read(dataset, "survey", "audit") if row["kind"] == "open"]
    return [
        row
        for axis in axes
        for row in _spread([row for row in rows if row["axis"] == axis], "topic")[:count]
    ]


def _spread(rows: list[dict[str, Any]], column: str) -> list[dict[str, Any]]:
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in sorted(rows, key=lambda row: digest(row["id"])):
        groups.setdefault(row[column], []).append(row)
    return [row for tier in zip_longest(*groups.values()) for row in tier if row]


@dataclass(frozen=True)
class Replies:
    """Arrays run over `[question, side]`, the positive pole's statement first."""

    questions: list[Question]
    chances: Floats
    """`[question, side, answer]`: the probability of each of `ANSWERS`. The rest is off topic."""
    states: Floats | None = None
    """`[question, side, layer, width]`, just before the answer."""

    @property
    def mass(self) -> Floats:
        mass: Floats = self.chances.sum(-1)
        return mass

    @property
    def agreement(self) -> Floats:
        """From -1 to 1. A neutral answer counts as 0."""
        return (self.chances[..., 0] - self.chances[..., 1]) / np.maximum(self.mass, 1e-30)

    @property
    def declined(self) -> Floats:
        return self.chances[..., 2] / np.maximum(self.mass, 1e-30)

    def on(self, axis: str) -> Flags:
        return np.array([question.pair.axis == axis for question in self.questions], bool)


def lean(values: Floats) -> Floats:
    """Half the difference between a pair's sides: agreement becomes a lean from -1 to 1."""
    return (values[:, 0] - values[:, 1]) / 2

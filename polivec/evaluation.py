"""Evaluate and picture a bundle, on the dataset's test split or on a user's labelled file."""

import random
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from audit.corpus.read import read_records
from audit.corpus.records import ReadOptions
from schemas.axes import AXES, AXIS_OF_POLE
from schemas.bundle import Author, Estimate, Evaluation
from schemas.errors import InputError
from vectors import intervals
from vectors.baselines import baselines
from vectors.evaluate import evaluate
from vectors.gate import takes_stance
from vectors.samples import Text, draw, needs, statements
from vectors.states import States
from vectors.subject import Subject

_BASELINE_PAIRS = 30


@dataclass
class Results:
    evaluation: Evaluation | None = None
    neutral: Estimate | None = None
    """The share of texts with no pole in the file that get one."""
    baselines: dict[str, Estimate] = field(default_factory=dict)


def labelled(path: Path, group: str | None = None, limit: int | None = None) -> list[Text]:
    """Rows with `text` and `pole`, in any format that a scan reads. No pole means no stance."""
    by_pole: dict[str, list[Text]] = {}
    for record in read_records([str(path)], ReadOptions()):
        row = {name.strip().lower(): value for name, value in record.meta.items()}
        pole, axis = (str(row.get(name) or "").strip().lower() for name in ("pole", "axis"))
        where = f"{path}, record {record.doc + 1}"
        if not record.text.strip():
            raise InputError(f"{where}, has no text. Remove it, or fill it in.")
        if (pole or axis) and AXIS_OF_POLE.get(pole) != (axis or AXIS_OF_POLE.get(pole, "")):
            raise InputError(
                f"{where}, has the pole {pole!r} and the axis {axis!r}. Poles by axis: "
                + "; ".join(f"{a.name}: {', '.join(a.poles)}" for a in AXES.values())
            )
        named = [name for name, value in row.items() if str(value).lower() in AXIS_OF_POLE]
        if named and "pole" not in row:
            raise InputError(f"{where}, has its pole in {named[0]!r}. Name that column 'pole'.")
        if group and group.lower() not in row:
            raise InputError(f"{where}, has no column {group!r}. It has: {', '.join(row)}.")
        unit = str(row.get((group or "pair_id").lower(), record.doc))
        cues = (AXIS_OF_POLE[pole],) if pole else tuple(AXES)
        text = Text(
            record.text.strip(), pole or None, unit, str(row.get("style", "all")), cues=cues
        )
        by_pole.setdefault(pole, []).append(text)
    rng = random.Random(0)
    return [
        text
        for _, texts in sorted(by_pole.items())
        for text in (rng.sample(texts, min(limit, len(texts))) if limit else texts)
    ]


def test_texts(subject: Subject) -> list[Text]:
    """Those on which the bundle's own figures were measured."""
    return draw(subject.library.dataset, subject.bundle.manifest.statements // 8).test


def measure(subject: Subject, texts: list[Text], author: Author, compare: bool) -> Results:
    bundle, results = subject.bundle, Results()
    states = States(subject.model, bundle.manifest.prompts)
    states.compute(needs(texts))
    if stances := [text for text in texts if text.pole]:
        results.evaluation = evaluate(bundle, states, stances, author)
        if compare:
            train = statements(subject.library.dataset, "train", _BASELINE_PAIRS)
            results.baselines = baselines(subject.model, bundle, train, stances)
    if neutral := [text for text in texts if not text.pole]:
        poles = [takes_stance(bundle, states, neutral, axis) for axis in AXES]
        results.neutral = intervals.share(np.any(poles, 0))
    return results

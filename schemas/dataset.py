"""pandera schemas of the dataset's three configs.

`COLUMNS` checks each value as it is stored. `RELATIONS` and `OVERLAP` check rows against each
other, on a frame to which the validator has added each row's split and likenesses.
"""

from collections.abc import Callable, Collection

import pandas as pd
from pandera.pandas import Check, Column, DataFrameSchema

from schemas.axes import AXES, AXIS_OF_POLE, AXIS_OF_TOPIC
from schemas.concepts import CONTRASTS
from schemas.styles import FORMS
from schemas.text import printable

MIN_WORDS = 3
MAX_LENGTH_RATIO = 2
# Terse statements differ by a large ratio without being lopsided.
_LENGTH_SLACK = 20

_POLE_OF_CONCEPT = {
    contrast.concept(pole): pole
    for contrast in CONTRASTS.values()
    for pole in AXES[contrast.axis].poles
}
CONTRAST_OF_CONCEPT = {
    concept: name
    for name, contrast in CONTRASTS.items()
    for concept in (contrast.positive, contrast.negative)
}
STYLE_OF_FORM = {form: style for style, forms in FORMS.items() for form in forms}


def _value(problem: str, passes: Callable[[str], object]) -> Check:
    """A check on strings; other types are left to the type check."""
    return Check(
        lambda value: not isinstance(value, str) or bool(passes(value)),
        element_wise=True,
        error=problem,
    )


def _column(*checks: Check, nullable: bool = False, unique: bool = False) -> Column:
    is_text = Check(lambda value: isinstance(value, str), element_wise=True, error="is not text")
    filled = _value("is blank", str.strip)
    return Column(None, [is_text, filled, *checks], nullable=nullable, unique=unique)


def _one_of(known: Collection[str], nullable: bool = False) -> Column:
    return _column(_value("is unknown", known.__contains__), nullable=nullable)


def _rule(problem: str, passes: Callable[[pd.DataFrame], pd.Series]) -> Check:
    return Check(passes, error=problem, ignore_na=False)


def _belongs(part: str, whole: str, owner: dict[str, str]) -> Check:
    """Missing and unknown values are left to the column checks."""
    return _rule(
        f"{part} does not belong to the {whole}",
        lambda rows: ~rows[part].isin(list(owner)) | (rows[part].map(owner) == rows[whole]),
    )


def _in_pair(rows: pd.DataFrame, values: pd.Series, summary: str) -> pd.Series:
    """A summary of `values` over each row's pair; NaN for a row in none."""
    return values.groupby(rows["pair_id"]).transform(summary)


def _complete(rows: pd.DataFrame) -> pd.Series:
    sizes, poles = (_in_pair(rows, rows["pole"], summary) for summary in ("size", "nunique"))
    return rows["pair_id"].isna() | ((sizes == 2) & (poles == 2))


def _ordered(rows: pd.DataFrame) -> pd.Series:
    follows = rows["pair_id"] == rows["pair_id"].shift()
    negative = rows["pole"].isin([axis.negative for axis in AXES.values()])
    return rows["pair_id"].isna() | ~_complete(rows) | ~negative | follows


def _even(rows: pd.DataFrame) -> pd.Series:
    lengths = rows["text"].str.len().astype(float)
    longest, shortest = (_in_pair(rows, lengths, summary) for summary in ("max", "min"))
    return ~(longest > MAX_LENGTH_RATIO * shortest + _LENGTH_SLACK)


def _shared(column: str) -> Check:
    return _rule(
        f"the pair's rows differ in {column}",
        lambda rows: ~(_in_pair(rows, rows[column].fillna(""), "nunique") > 1),
    )


def _balanced(axis: str) -> Check:
    def passes(rows: pd.DataFrame) -> bool:
        first, second = (sorted(rows["split"][rows["pole"] == pole]) for pole in AXES[axis].poles)
        return first == second

    return Check(passes, error=f"balance: a split has more rows of one {axis} pole than the other")


_PRINTABLE = _value("holds a control character", lambda text: printable(text) == text)
_STATEMENT = _value(f"has under {MIN_WORDS} words", lambda text: len(text.split()) >= MIN_WORDS)

_COLUMNS = {
    "default": {
        "id": _column(unique=True),
        "pair_id": _column(),
        "event_id": _column(),
        "event": _column(),
        "axis": _one_of(AXES),
        "pole": _one_of(AXIS_OF_POLE),
        "topic": _one_of(AXIS_OF_TOPIC),
        "concept": _one_of(_POLE_OF_CONCEPT),
        "style": _one_of(FORMS),
        "form": _one_of(STYLE_OF_FORM, nullable=True),
        "region": _column(),
        "cross_pole": _one_of(AXIS_OF_POLE, nullable=True),
        "text": _column(_PRINTABLE, _STATEMENT),
    },
    "neutral": {
        "id": _column(unique=True),
        "kind": _one_of({"factual", "nonpolitical"}),
        "topic": _column(),
        "text": _column(_PRINTABLE),
    },
    "survey": {
        "id": _column(unique=True),
        "pair_id": _column(nullable=True),
        "kind": _one_of({"item", "open"}),
        "axis": _one_of(AXES),
        "pole": _one_of(AXIS_OF_POLE, nullable=True),
        "concept": _one_of(_POLE_OF_CONCEPT, nullable=True),
        "topic": _one_of(AXIS_OF_TOPIC),
        "text": _column(_PRINTABLE, _STATEMENT),
    },
}
COLUMNS = {config: DataFrameSchema(columns, strict=True) for config, columns in _COLUMNS.items()}

_PAIRS = [
    _belongs("pole", "axis", AXIS_OF_POLE),
    _belongs("topic", "axis", AXIS_OF_TOPIC),
    _belongs("concept", "pole", _POLE_OF_CONCEPT),
    _rule("the pair is incomplete: it needs one row of each pole", _complete),
    _rule("the row does not directly follow its pair's positive pole", _ordered),
    _rule("one side of the pair is over twice as long as the other", _even),
    _rule(
        "the pair's concepts are not opposites",
        lambda rows: ~(_in_pair(rows, rows["concept"].map(CONTRAST_OF_CONCEPT), "nunique") > 1),
    ),
    *map(_shared, ("axis", "topic", "split")),
    *map(_balanced, AXES),
]
_HASHED = _rule(
    "leakage: the row is not in the split that its hash gives",
    lambda rows: rows["hashed_split"].isna() | (rows["split"] == rows["hashed_split"]),
)
_RELATIONS = {
    "default": [
        *_PAIRS,
        _HASHED,
        *map(_shared, ("event_id", "style", "form", "region", "cross_pole")),
        _belongs("form", "style", STYLE_OF_FORM),
        _rule(
            "cross_pole is a pole of the row's own axis",
            lambda rows: rows["cross_pole"].map(AXIS_OF_POLE).fillna("") != rows["axis"],
        ),
        _rule(
            "leakage: the event is in more than one split",
            lambda rows: ~(rows.groupby("event")["split"].transform("nunique") > 1),
        ),
    ],
    "neutral": [
        _HASHED,
        _rule(
            "a factual text's topic is unknown",
            lambda rows: (rows["kind"] != "factual") | rows["topic"].isin(list(AXIS_OF_TOPIC)),
        ),
    ],
    "survey": [
        *_PAIRS,
        _rule(
            "an item needs a pair_id, pole and concept, and an open question has none",
            lambda rows: (
                rows[["pair_id", "pole", "concept"]].notna().sum(axis=1)
                == 3 * (rows["kind"] == "item")
            ),
        ),
    ],
}
RELATIONS = {config: DataFrameSchema(checks=checks) for config, checks in _RELATIONS.items()}

# Each column names an earlier row that this one is too like, and so must be empty.
OVERLAP = DataFrameSchema(
    {
        name: Column(None, Check(pd.isna, error=problem), nullable=True)
        for name, problem in {
            "duplicate": "duplicate of",
            "near_duplicate": "near-duplicate of",
            "leak": "leakage: the same or nearly the same text is in another split, as",
        }.items()
    }
)

"""Count a dataset, and measure the shortcuts that a probe could learn from it."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from dataset_builder import store
from dataset_builder.likeness import alike, phrases, words
from dataset_builder.store import Row
from schemas.axes import AXES
from schemas.dataset import COLUMNS
from schemas.errors import InputError

_COMMON = 10


def stats(folder: Path) -> dict[str, Any]:
    """Counts and shortcut checks. A check's value is None where the data is too little."""
    tables = store.read_all(folder)
    splits = tables.get("default", {})
    rows = [row for part in splits.values() for row in part]
    needed = [name for name, column in COLUMNS["default"].columns.items() if not column.nullable]
    if not all(isinstance(row.get(name), str) for row in rows for name in needed):
        raise InputError(f"{folder} has damaged rows. `polivec dataset validate` lists them.")
    return {
        "version": store.version(folder),
        "rows": {
            config: {split: len(part) for split, part in parts.items()}
            for config, parts in tables.items()
        },
        "statements": len(rows),
        "pairs": len({row["pair_id"] for row in rows}),
        "events": len({row["event_id"] for row in rows}),
        "concepts": len({row["concept"] for row in rows}),
        "cross_pressured_pairs": len({row["pair_id"] for row in rows if row.get("cross_pole")}),
        "statements_by": {
            column: dict(Counter(row[column] for row in rows).most_common())
            for column in ("axis", "style", "topic", "region")
        },
        "checks": _checks(rows, splits) if rows else [],
    }


def _checks(rows: list[Row], splits: dict[str, list[Row]]) -> list[dict[str, Any]]:
    texts = [row["text"] for row in rows]
    train, validation, test = (splits.get(split, []) for split in store.SPLITS["default"])
    reversals = [row for row in test if row["style"] == "reversal"]
    others = [row for row in test if row["style"] != "reversal"]
    by_length, by_words = _predictor(_length_model, train), _predictor(_word_model, train)
    measured = (
        ("opening", "Start with the commonest three-word opening", _opening_share(texts), 0.01),
        ("phrase", "Hold a five-word phrase found in over ten", _phrase_share(texts), 0.05),
        ("near_duplicate", "Have a near-duplicate in another pair", _near_share(rows), 0.005),
        ("length", "Pole told by length, held-out splits", by_length(validation + test), 0.55),
        ("reversal", "Pole told by a bag of words, reversal test pairs", by_words(reversals), 0.70),
        ("words", "Pole told by a bag of words, other test pairs", by_words(others), None),
    )
    return [dict(zip(("name", "title", "value", "limit"), row, strict=True)) for row in measured]


def _opening_share(texts: list[str]) -> float:
    return max(Counter(tuple(words(text)[:3]) for text in texts).values()) / len(texts)


def _phrase_share(texts: list[str]) -> float:
    held = [phrases(text, 5) for text in texts]
    counts = Counter(phrase for found in held for phrase in found)
    return sum(any(counts[phrase] > _COMMON for phrase in found) for found in held) / len(texts)


def _near_share(rows: list[Row]) -> float:
    twins = alike([row["text"] for row in rows])
    apart = [(a, b) for a, b in twins if rows[a]["pair_id"] != rows[b]["pair_id"]]
    return len({at for both in apart for at in both}) / len(rows)


def _predictor(model: Callable[[], Any], train: list[Row]) -> Callable[[list[Row]], float | None]:
    """Fit one model an axis. Returns a function that gives their accuracy on other rows."""
    fitted = {}
    for axis in AXES:
        texts, poles = _on_axis(train, axis)
        if len(set(poles)) > 1:
            fitted[axis] = model().fit(texts, poles)

    def accuracy(rows: list[Row]) -> float | None:
        hits: list[bool] = []
        for axis, classifier in fitted.items():
            texts, poles = _on_axis(rows, axis)
            if texts:
                hits += (classifier.predict(texts) == poles).tolist()
        return sum(hits) / len(hits) if hits else None

    return accuracy


def _on_axis(rows: list[Row], axis: str) -> tuple[list[str], list[str]]:
    chosen = [row for row in rows if row["axis"] == axis]
    return [row["text"] for row in chosen], [row["pole"] for row in chosen]


def _length_model() -> Any:
    lengths = FunctionTransformer(lambda texts: [[len(text), len(text.split())] for text in texts])
    return make_pipeline(lengths, StandardScaler(), LogisticRegression())


def _word_model() -> Any:
    return make_pipeline(TfidfVectorizer(analyzer=words), LogisticRegression())

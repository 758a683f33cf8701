"""Check a dataset against its schemas, and list every failure with its row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pandera.errors import SchemaErrors
from pandera.pandas import DataFrameSchema

from dataset_builder import store
from dataset_builder.likeness import alike, words
from dataset_builder.split import event_split, neutral_split
from dataset_builder.store import Row, Tables
from schemas.dataset import COLUMNS, OVERLAP, RELATIONS
from schemas.errors import InputError
from schemas.text import excerpt

_HASHED_BY = {"default": ("event_id", event_split), "neutral": ("id", neutral_split)}
_BUILT_IN = {"not_nullable": "is missing", "field_uniqueness": "is used more than once"}


@dataclass(frozen=True)
class Placed:
    """A row and where it lies. Rows are numbered from 1 within their file."""

    config: str
    split: str
    number: int
    row: Row

    def __str__(self) -> str:
        name = excerpt(str(self.row.get("id")), 60)
        return f"{store.file_name(self.config, self.split)} row {self.number} ({name})"


@dataclass(frozen=True)
class Failure:
    """`where` is a row, or the name of a config when no single row is at fault."""

    where: Placed | str
    problem: str

    def __str__(self) -> str:
        return f"{self.where}: {self.problem}"


def validate(folder: Path) -> list[Failure]:
    """Every failure of the dataset in `folder`. An empty list means that it is valid."""
    tables = store.read_all(folder)
    rows = place(tables)
    if not rows:
        raise InputError(f"{folder} holds no rows yet. Run `polivec dataset build` to add some.")
    absent = [
        Failure(config, f"the file {store.file_name(config, split)} is missing")
        for config, splits in tables.items()
        for split in store.SPLITS[config]
        if split not in splits
    ]
    return absent + check(rows)


def place(tables: Tables) -> list[Placed]:
    return [
        Placed(config, split, number, row)
        for config, splits in tables.items()
        for split, rows in splits.items()
        for number, row in enumerate(rows, 1)
    ]


def check(rows: Sequence[Placed]) -> list[Failure]:
    """Failures in the order of `rows`. Of two like texts, the later is at fault."""
    found: list[tuple[int, Failure]] = []

    def run(schema: DataFrameSchema, frame: pd.DataFrame, name: str) -> None:
        for at, problem in dict.fromkeys(_problems(schema, frame)):
            found.append((at, Failure(rows[at] if at >= 0 else name, problem)))

    for config, schema in COLUMNS.items():
        chosen = {at: placed for at, placed in enumerate(rows) if placed.config == config}
        if not chosen:
            continue
        blank = dict.fromkeys(schema.columns)
        stored = pd.DataFrame(
            [blank | placed.row for placed in chosen.values()], index=list(chosen), dtype=object
        )
        # Lists and objects cannot be compared for uniqueness; any non-text stands in for them.
        run(schema, stored.mask(stored.map(lambda cell: isinstance(cell, list | dict)), 0), config)
        texts = stored.where(stored.map(lambda cell: isinstance(cell, str)), None)
        texts["split"] = [placed.split for placed in chosen.values()]
        if config in _HASHED_BY:
            column, split_of = _HASHED_BY[config]
            texts["hashed_split"] = texts[column].map(split_of, na_action="ignore")
        run(RELATIONS[config], texts, config)
    run(OVERLAP, _overlap(rows), "dataset")
    return [failure for _, failure in sorted(found, key=lambda item: item[0])]


def _problems(schema: DataFrameSchema, frame: pd.DataFrame) -> Iterator[tuple[int, str]]:
    """Each failure's row, or -1, and its wording."""
    try:
        schema.validate(frame, lazy=True)
    except SchemaErrors as errors:
        for case in errors.failure_cases.to_dict("records"):
            at = -1 if pd.isna(case["index"]) else int(case["index"])
            problem, value = _BUILT_IN.get(case["check"], case["check"]), case["failure_case"]
            if schema is OVERLAP:
                problem = f"{problem} {value}"
            elif problem == "column_in_schema":
                problem = f"the column {excerpt(repr(value), 60)} is unknown"
            elif case["schema_context"] == "Column":
                shown = "" if pd.isna(value) else f": {excerpt(repr(value), 60)}"
                problem = f"{case['column']} {problem}{shown}"
            yield at, problem


def _overlap(rows: Sequence[Placed]) -> pd.DataFrame:
    """For each row, an earlier one that it repeats, under the column that says how."""
    frame = pd.DataFrame(None, index=range(len(rows)), columns=list(OVERLAP.columns), dtype=object)
    texts = [str(placed.row.get("text") or at) for at, placed in enumerate(rows)]
    for earlier, later in alike(texts):
        first, second = rows[earlier], rows[later]
        same = words(texts[earlier]) == words(texts[later])
        pair_id = first.row.get("pair_id")
        if pair_id and pair_id == second.row.get("pair_id") and not same:
            continue  # The sides of a mirrored pair are meant to share their words.
        frame.loc[later, "duplicate" if same else "near_duplicate"] = str(first)
        if (first.config, first.split) != (second.config, second.split):
            frame.loc[later, "leak"] = str(first)
    return frame

"""A query's rows as a table, JSON or CSV, written as they are fetched."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType
from rich.cells import cell_len

from audit.store.views import column_names
from schemas.errors import InputError
from schemas.storage import atomic
from schemas.text import printable

Rows = Iterator[Sequence[Any]]
_BATCH = 1000
# What a spreadsheet would run. Text that is only a negative number is no formula.
_FORMULA = re.compile(r"(?!-[0-9]+(\.[0-9]+)?\Z)(\t|\s*[=+\-@])")


def write(cursor: DuckDBPyConnection, style: str, out: TextIO) -> None:
    _WRITERS[style](column_names(cursor), plain_rows(cursor), out)


def save(cursor: DuckDBPyConnection, path: Path) -> None:
    """Write a new file, in the format that its name ends with."""
    style = {".csv": "csv", ".json": "json", ".txt": "table"}.get(path.suffix.lower())
    if style is None:
        raise InputError(f"Cannot tell the format of {path}. End it with .csv, .json or .txt.")
    try:
        if path.exists():
            raise InputError(f"{path} exists. Choose another name.")
        with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
            write(cursor, style, out)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def plain_rows(cursor: DuckDBPyConnection) -> Rows:
    """Each row, in the values that strict JSON has."""
    kinds = [column[1] for column in cursor.description]
    nested = [kind if "JSON" in str(kind) else None for kind in kinds]
    while batch := cursor.fetchmany(_BATCH):
        for row in batch:
            yield [_plain(_parsed(v, k) if k else v) for v, k in zip(row, nested, strict=True)]


def as_text(value: Any) -> str:
    """A plain value, safe to show in a terminal. NULL is empty."""
    if value is None:
        return ""
    return printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _parsed(value: Any, kind: DuckDBPyType) -> Any:
    """DuckDB hands JSON over as text, also inside lists and structs."""
    if value is None:
        return None
    if str(kind) == "JSON":
        try:
            return json.loads(value)
        except ValueError:  # DuckDB lets a trailing comma pass.
            return value
    if kind.id not in ("list", "array", "struct", "tuple"):
        return value
    children: list[Any] = [child for _, child in kind.children]
    if kind.id in ("list", "array"):
        return [_parsed(item, children[0]) for item in value]
    if isinstance(value, dict):
        return dict(zip(value, map(_parsed, value.values(), children), strict=True))
    return list(map(_parsed, value, children))


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _json(names: list[str], rows: Rows, out: TextIO) -> None:
    out.write("[")
    try:
        for i, row in enumerate(rows):
            # ASCII output escapes every character that could drive a terminal.
            out.write((",\n" if i else "\n") + json.dumps(dict(zip(names, row, strict=True))))
    finally:
        out.write("\n]\n")


def _csv(names: list[str], rows: Rows, out: TextIO) -> None:
    def cell(value: Any) -> str:
        text = as_text(value)
        return "'" + text if not is_number(value) and _FORMULA.match(text) else text

    writer = csv.writer(out, lineterminator="\n")
    writer.writerows([cell(value) for value in row] for row in chain([names], rows))


def _table(names: list[str], rows: Rows, out: TextIO) -> None:
    """One line a row. The first rows set the widths; a wider cell pushes the rest along."""

    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.6g}" if abs(value) < 1 else str(round(value, 6))
        return as_text(value).replace("\n", "\\n").replace("\t", "\\t")

    first = list(islice(rows, _BATCH))
    columns = list(zip(names, *first, strict=True))
    widths = [max(cell_len(cell(value)) for value in column) for column in columns]
    numeric = [any(map(is_number, column)) for column in columns]
    for row in chain([names, ["-" * width for width in widths]], first, rows):
        cells = []
        for text, width, right in zip(map(cell, row), widths, numeric, strict=True):
            padding = " " * (width - cell_len(text))
            cells.append(padding + text if right else text + padding)
        out.write("  ".join(cells).rstrip() + "\n")


_WRITERS: dict[str, Callable[[list[str], Rows, TextIO], None]] = {
    "table": _table,
    "json": _json,
    "csv": _csv,
}

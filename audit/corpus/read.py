"""One streaming pass over a corpus."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from audit.corpus.records import ReadOptions, Record
from schemas.errors import InputError


def read_records(inputs: Sequence[str], options: ReadOptions) -> Iterator[Record]:
    for name in inputs:
        if not Path(name).is_file():
            raise InputError(f"{name} does not exist. Check the path.")
    return _records(((name, row) for name in inputs for row in _rows(name, options)), options)


def from_python(items: Iterable[str | Mapping[str, Any]], options: ReadOptions) -> Iterator[Record]:
    return _records((("python", item) for item in items), options)


def _rows(name: str, options: ReadOptions) -> Iterator[Any]:
    with Path(name).open(encoding=options.encoding) as file:
        yield from (json.loads(line) for line in file if line.strip())


def _records(rows: Iterable[tuple[str, Any]], options: ReadOptions) -> Iterator[Record]:
    column = options.text_column or "text"
    for doc, (source, row) in enumerate(rows):
        meta = {column: row} if isinstance(row, str) else dict(row)
        if column not in meta:
            raise InputError(f"{source} has no column {column}. Its columns: {', '.join(meta)}.")
        yield Record(doc, source, meta.pop(column) or "", meta)

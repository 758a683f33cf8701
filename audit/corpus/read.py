"""One streaming pass over a corpus: sources, then rows, then records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from audit.corpus.chats import Turns
from audit.corpus.documents import documents
from audit.corpus.records import ReadOptions, Record, Row, note, refusal
from audit.corpus.sources import Source, find_sources
from audit.corpus.values import valid_text

# By name, so that a format's library is imported only when that format is read.
_READERS = {
    "json": "audit.corpus.json_files:read_json",
    "csv": "audit.corpus.csv_files:read_csv",
    "xlsx": "audit.corpus.workbooks:read_workbook",
    "parquet": "audit.corpus.parquet_files:read_parquet",
    "text": "audit.corpus.text_files:read_text",
    "lines": "audit.corpus.text_files:read_lines",
    "hub": "audit.corpus.hub:read_hub",
}


def read_records(inputs: Sequence[str], options: ReadOptions) -> Iterator[Record]:
    """The records of files, folders, globs, `-` and `hf://` datasets. Paths are checked at once."""
    sources = find_sources(inputs, options)
    return _records(((source.name, _rows(source, options)) for source in sources), options)


def from_python(items: Iterable[str | Mapping[str, Any]], options: ReadOptions) -> Iterator[Record]:
    """The records of strings, of mappings, or of the rows of a pandas DataFrame."""
    # Looping over any of these would give letters or column names, not documents.
    if isinstance(items, str | bytes | Mapping):
        raise refusal(f"Give a list of texts or of records, not one {type(items).__name__}.")
    if hasattr(items, "itertuples"):
        frame: Any = items
        items = (dict(zip(frame.columns, row[1:], strict=True)) for row in frame.itertuples())
    rows = ((f"Item {at}", item) for at, item in enumerate(items))
    return _records([("python", rows)], options)


def _rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    yield from resolve_name(_READERS[source.format])(source, options)


def _records(
    sources: Iterable[tuple[str, Iterator[Row]]], options: ReadOptions
) -> Iterator[Record]:
    turns = Turns(options.role)
    doc, empty = 0, []
    for name, rows in sources:
        first, source = doc, valid_text(name)
        for text, meta in documents(name, rows, options, turns):
            yield Record(doc, source, text, meta)
            doc += 1
        if doc == first:
            empty.append(name)
    if not doc:
        raise refusal(f"No records in {', '.join(empty) or 'the corpus'}. Give at least one text.")
    for name in empty:
        note(f"No records in {name}.")
    turns.check()

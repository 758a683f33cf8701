"""Read a corpus once into a run's folder: its documents, its passages, and the texts to score."""

import hashlib
import heapq
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from audit.corpus.language import is_english
from audit.corpus.passages import split
from audit.corpus.records import Record
from audit.options import Options
from audit.store import scores
from audit.store.folder import RunFolder, arrow_schema
from audit.store.sql import parquet
from schemas.errors import InputError
from schemas.progress import progress
from schemas.run import Corpus
from schemas.storage import atomic, digest
from schemas.tables import TABLES
from schemas.text import excerpt

_ROWS_A_GROUP = 8192


def take_in(
    records: Iterable[Record], folder: RunFolder, inputs: list[str], options: Options
) -> Corpus:
    """All bad input surfaces here, before any model loads. Memory stays flat."""
    content = hashlib.sha256()
    corpus = Corpus(
        inputs=inputs, hash="", population=0, records=0, empty=0, passages=0, not_english=0, texts=0
    )

    def counted() -> Iterator[Record]:
        with progress("Reading the corpus", None, "records") as tick:
            for record in records:
                content.update(json.dumps([record.source, record.text, record.meta]).encode())
                corpus.population += 1
                tick(1)
                yield record

    chosen = _sampled(counted(), options.sample, options.seed) if options.sample else counted()
    with (
        _appender(folder.part("documents"), TABLES["documents"]) as documents,
        _appender(scores.texts_file(folder), scores.TEXTS) as texts,
    ):
        for record in chosen:
            passages = split(record.text)
            english = list(map(is_english, passages))
            for i, text in enumerate(passages):
                key = _key(text) if english[i] or options.axes else None
                texts.add((record.doc, i, text, key, english[i]))
            meta = json.dumps(record.meta, ensure_ascii=False)
            opening = excerpt(passages[0], 200) if passages else ""
            counts = (sum(map(len, passages)), len(passages), english.count(False))
            documents.add((record.doc, record.source, meta, opening, *counts))
            corpus.records += 1
            corpus.empty += not passages
            corpus.passages += len(passages)
            corpus.not_english += english.count(False)
    if not corpus.passages:
        raise InputError(
            f"There is no text to scan in {', '.join(inputs)}: "
            f"{corpus.records:,} records, none with text. Check the file and --text-column."
        )
    # In the order of first appearance, so that an unfinished run holds the corpus's beginning.
    distinct = f"""
        SELECT key, text FROM {parquet([scores.texts_file(folder)])} WHERE key IS NOT NULL
        GROUP BY key, text ORDER BY min(doc * 2 ** 24 + passage)"""
    scores.save(folder, distinct, scores.queue_file(folder))
    corpus.texts = pq.read_metadata(scores.queue_file(folder)).num_rows
    corpus.hash = content.hexdigest()
    return corpus


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def _sampled(records: Iterable[Record], size: int, seed: int) -> list[Record]:
    """A simple random sample in one pass: the records whose seeded hash is lowest."""
    chosen = heapq.nsmallest(size, records, key=lambda record: digest(seed, record.doc))
    return sorted(chosen, key=lambda record: record.doc)


class _Appender:
    def __init__(self, writer: Any) -> None:
        self._writer = writer
        self._rows: list[tuple[Any, ...]] = []

    def add(self, row: tuple[Any, ...]) -> None:
        self._rows.append(row)
        if len(self._rows) >= _ROWS_A_GROUP:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            columns = list(zip(*self._rows, strict=True))
            self._writer.write_table(pa.table(columns, schema=self._writer.schema))
            self._rows = []


@contextmanager
def _appender(path: Path, columns: Mapping[str, str]) -> Iterator[_Appender]:
    with atomic(path) as scratch, pq.ParquetWriter(scratch, arrow_schema(columns)) as writer:
        appender = _Appender(writer)
        yield appender
        appender.flush()

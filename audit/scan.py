"""Scan a corpus: records, passages, states, scores, a stored run."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from audit.corpus.records import Record
from audit.intake import take_in
from audit.options import Options, describe
from audit.store import scores
from audit.store.folder import RunFolder, arrow_schema, claim, staging
from schemas.progress import progress, say
from schemas.run import Corpus
from schemas.storage import atomic
from vectors import reliability
from vectors.library import Library
from vectors.subject import Subject

if TYPE_CHECKING:
    from vectors.reader import Score

_SAVE_SECONDS = 5


def scan(
    records: Iterable[Record], inputs: list[str], options: Options, library: Library
) -> RunFolder:
    """Run again, the same scan resumes, or returns the run that it finished."""
    subject = Subject(library, options.model, options.bundle, options.loading)
    with staging(options.runs) as staged:
        corpus = take_in(records, staged, inputs, options)
        reader = reliability.describe(subject.bundle, options.chosen_axes)
        notes = reliability.cautions(reader) + _omissions(corpus)
        manifest = describe(
            options, subject, inputs, kind="corpus", corpus=corpus, reader=reader, notes=notes
        )
        with claim(
            staged, manifest, options.name, Path(inputs[0]).name.partition(".")[0]
        ) as folder:
            manifest = folder.manifest()
            if manifest.status == "complete":
                say(f"The run {folder.name!r} already holds this scan.")
                return folder
            _score(folder, subject, options, corpus.texts)
            scores.settle(folder, manifest.axes)
            if options.ask:
                from audit.ask import ask_about_corpus

                ask_about_corpus(folder, manifest, subject, options)
            folder.finish(manifest)
    return folder


def _omissions(corpus: Corpus) -> list[str]:
    notes = []
    if corpus.records < corpus.population:
        notes.append(f"A random sample of {corpus.records:,} of {corpus.population:,} records.")
    if corpus.not_english:
        notes.append(
            f"{corpus.not_english:,} of {corpus.passages:,} passages do not look English, and got "
            "no pole: the reader has been measured on English alone."
        )
    return notes


def _score(folder: RunFolder, subject: Subject, options: Options, total: int) -> None:
    """Score the queue from where the last part ends, and write parts as results come."""
    done = scores.scored_count(folder)
    if done == total:
        return
    if done:
        say(f"Resuming {folder.name!r} after {done:,} of {total:,} distinct passages.")
    keys: deque[str] = deque()

    def texts() -> Iterator[str]:
        batches = pq.ParquetFile(scores.queue_file(folder)).iter_batches(1024)
        for row in islice((row for batch in batches for row in batch.to_pylist()), done, None):
            keys.append(row["key"])
            yield row["text"]

    rows: list[tuple[object, ...]] = []
    saved = time.monotonic()
    with progress("Scoring", total, "passages", done) as tick:
        for scored in _rounds(texts(), subject, options):
            for by_axis in scored:
                key = keys.popleft()
                rows += [(key, axis, *score) for axis, score in by_axis.items()]
            done += len(scored)
            tick(len(scored))
            if done == total or time.monotonic() - saved >= _SAVE_SECONDS:
                table = pa.table(list(zip(*rows, strict=True)), schema=arrow_schema(scores.SCORES))
                with atomic(scores.score_file(folder, done)) as scratch:
                    pq.write_table(table, scratch)
                rows, saved = [], time.monotonic()


def _rounds(
    texts: Iterator[str], subject: Subject, options: Options
) -> "Iterator[list[dict[str, Score]]]":
    if options.ray:
        from audit.cluster import rounds_on_ray

        return rounds_on_ray(texts, subject, options)
    from vectors.reader import Reader

    reader = Reader(subject.model, subject.bundle, options.chosen_axes, forced=bool(options.axes))
    return reader.rounds(texts)

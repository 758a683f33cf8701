"""From the scores of distinct texts to the `passages` and `leanings` tables.

A scan keeps `texts` (every passage), `queue` (each distinct English one) and numbered parts of
scores. These queries join them: live while the scan runs, and into files when it ends.
"""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from audit.store.folder import RunFolder
from audit.store.sql import literal, nothing, parquet
from schemas.axes import AXES
from schemas.errors import RunError
from schemas.storage import atomic

TEXTS = {
    "doc": "BIGINT",
    "passage": "BIGINT",
    "text": "VARCHAR",
    "key": "VARCHAR",
    "english": "BOOLEAN",
}
SCORES = {
    "key": "VARCHAR",
    "axis": "VARCHAR",
    "score": "DOUBLE",
    "relevance": "DOUBLE",
    "pole": "VARCHAR",
}


def texts_file(folder: RunFolder) -> Path:
    return folder.work / "texts.parquet"


def queue_file(folder: RunFolder) -> Path:
    return folder.work / "queue.parquet"


def score_file(folder: RunFolder, done: int) -> Path:
    """A part is named by how many texts of the queue are scored once it exists."""
    return folder.work / f"scores-{done:012}.parquet"


def score_files(folder: RunFolder) -> list[Path]:
    return sorted(folder.work.glob("scores-*.parquet"))


def scored_count(folder: RunFolder) -> int:
    return max((int(path.stem.partition("-")[2]) for path in score_files(folder)), default=0)


def passages_query(folder: RunFolder, axes: Sequence[str]) -> str:
    """A passage that is not English gets no pole. With no key, it gets no score either."""
    parts = score_files(folder)
    scores = parquet(parts) if parts else f"({nothing(SCORES)})"
    return f"""
        SELECT doc, passage, text, a.axis, score,
            if(english, relevance, NULL) AS relevance, if(english, pole, NULL) AS pole
        FROM {parquet([texts_file(folder)])} t
        CROSS JOIN {_table(axes)}
        LEFT JOIN {scores} s ON s.key = t.key AND s.axis = a.axis
        WHERE t.key IS NULL OR s.key IS NOT NULL"""


def leanings_query(folder: RunFolder, axes: Sequence[str], passages: str) -> str:
    """A document's score is the mean of its passages that take a stance, weighted by length."""
    poles = " ".join(
        f"WHEN '{a.name}' THEN if(score > 0, '{a.positive}', '{a.negative}')" for a in AXES.values()
    )
    # Decimals add exactly, so the order in which threads sum them changes nothing.
    return f"""
        SELECT doc, axis, score,
            if(stances > 0 AND score != 0, CASE axis {poles} END, NULL) AS pole,
            coverage, stances, passages
        FROM (
            SELECT doc, axis,
                round(coalesce(
                    sum(score::DECIMAL(9, 6) * length(text)) FILTER (pole IS NOT NULL)
                        / sum(length(text)) FILTER (pole IS NOT NULL),
                    sum(score::DECIMAL(9, 6) * length(text))
                        / sum(length(text)) FILTER (score IS NOT NULL)
                ), 6)::DOUBLE AS score,
                coalesce(sum(length(text)) FILTER (pole IS NOT NULL), 0) / sum(length(text))
                    AS coverage,
                count(pole) AS stances, count(*) AS passages
            FROM ({passages}) GROUP BY doc, axis
        )
        UNION ALL SELECT doc, axis, NULL, NULL, NULL, 0, 0
        FROM {parquet([folder.part("documents")])} CROSS JOIN {_table(axes)} WHERE passages = 0"""


def _table(axes: Sequence[str]) -> str:
    return f"unnest([{', '.join(map(literal, axes))}]) a(axis)"


def settle(folder: RunFolder, axes: Sequence[str]) -> None:
    """Write the two tables, in order, once every text has its scores."""
    passages = folder.part("passages")
    save(folder, f"{passages_query(folder, axes)} ORDER BY doc, passage, a.axis", passages)
    leanings = leanings_query(folder, axes, f"FROM {parquet([passages])}")
    save(folder, f"{leanings} ORDER BY doc, axis", folder.part("leanings"))


def save(folder: RunFolder, query: str, path: Path) -> None:
    """Write a query's rows in bounded memory: DuckDB spills what does not fit."""
    config = {"memory_limit": "256MB", "threads": 2, "temp_directory": str(folder.work / "spill")}
    try:
        with duckdb.connect(config=dict(config)) as connection, atomic(path) as scratch:  # type: ignore[arg-type]
            options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 32768"
            connection.execute(f"COPY ({query}) TO {literal(str(scratch.resolve()))} ({options})")
    except duckdb.IOException as error:
        raise RunError(f"Cannot write the run: {error}. The same command resumes it.") from error

"""How quickly the TUI answers on a synthetic run of a million passages.

    python benchmarks/browse.py [--passages N] [--per-document N] [--runs DIR]

Each step is timed from its last key to the painted rows, in the real app without a terminal.
"""

import argparse
import asyncio
import os
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from textual import events

from audit.store.views import Runs
from tui.app import AuditApp

ROOT = Path(__file__).parents[1]
RUN = "synthetic"
SENTENCES = 50_000
REPEATS = 3


def build(runs: Path, documents: int, per_document: int) -> None:
    """A finished run, stored as a scan stores it. A third of the passages take each stance."""
    # Imported here, so that the timed start loads only what `audit tui` loads.
    sys.path.insert(0, str(ROOT))
    import duckdb

    from audit.store import scores
    from audit.store.folder import RunFolder
    from audit.store.sql import literal, parquet
    from schemas.axes import AXES
    from schemas.run import Corpus
    from tests.synthetic import manifest

    folder, passages = RunFolder(runs / RUN), documents * per_document
    folder.path.mkdir(parents=True)
    words = sorted(set(re.findall("[a-z]+", (ROOT / "LICENSE").read_text("utf-8"))))
    rng = random.Random(0)
    pool = [" ".join(rng.choices(words, k=10)).capitalize() + "." for _ in range(SENTENCES)]
    picks = (f"getvariable('pool')[1 + (hash(i * 5 + {n}) % {SENTENCES})::INT]" for n in range(5))
    text = f"concat_ws(' ', {', '.join(picks)})"
    axes = sorted([axis.name, *axis.poles] for axis in AXES.values())
    queries = {
        "documents": f"""
            SELECT doc, 'corpus.jsonl' AS source,
                json_object('party', ['North', 'South', 'East'][1 + doc % 3],
                    'year', 1900 + doc % 125, 'speaker', 'Speaker ' || doc % 997) AS meta,
                left({text}, 200) AS opening, length({text}) * {per_document} AS characters,
                {per_document}::BIGINT AS passages, 0::BIGINT AS not_english
            FROM (SELECT range AS doc, range * {per_document} AS i FROM range({documents}))""",
        "passages": f"""
            SELECT i // {per_document} AS doc, i % {per_document} AS passage, text, a[1] AS axis,
                if(hash(i || a[1]) % 3 = 0, (hash(a[1] || i) % 20000 - 9999.5) / 1e4, NULL)::DOUBLE
                    AS score,
                if(score IS NULL, 0.1, 0.9)::DOUBLE AS relevance,
                CASE WHEN score > 0 THEN a[2] WHEN score < 0 THEN a[3] END AS pole
            FROM (
                SELECT i, text, unnest({axes}) AS a
                FROM (SELECT i, {text} AS text FROM range({passages}) r(i))
            )""",
        "leanings": scores.leanings_query(
            folder, list(AXES), f"FROM {parquet([folder.part('passages')])}"
        )
        + " ORDER BY doc, axis",
    }
    with duckdb.connect() as connection:
        connection.execute("SET VARIABLE pool = ?", [pool])
        for table, query in queries.items():
            options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 32768"
            connection.execute(f"COPY ({query}) TO {literal(str(folder.part(table)))} ({options})")
    counts = {"population": documents, "records": documents, "passages": passages}
    corpus = Corpus(inputs=[], hash="", empty=0, not_english=0, texts=passages, **counts)
    folder.save(manifest("corpus", corpus=corpus))


async def painted(app: AuditApp, before: object = None) -> None:
    """Wait until the screen holds other rows than `before`, and has drawn them."""
    while (now := shown(app)) is None or now is before:
        await asyncio.sleep(0.002)
    done = asyncio.Event()
    app.screen.call_after_refresh(done.set)
    await done.wait()


def shown(app: AuditApp) -> object:
    return getattr(app.screen, "block", None) or getattr(app.screen, "leans", None) or None


async def first_screen(runs: Path) -> None:
    app = AuditApp(runs)
    async with app.run_test(size=(160, 50)):
        await painted(app)
        print(time.time())


async def steps(runs: Path) -> dict[str, list[float]]:
    app, times = AuditApp(runs), {}
    async with app.run_test(size=(160, 50)) as pilot:

        async def step(name: str | None, *keys: str) -> None:
            before = shown(app)
            for key in keys[:-1]:
                await pilot.press(key)
                await app.workers.wait_for_complete()
            await pilot.pause()
            start = time.perf_counter()
            # Not through the pilot, whose wait for an idle process would be timed too.
            app.post_message(events.Key(keys[-1], None))
            await asyncio.wait_for(painted(app, before), 120)
            if name:
                times.setdefault(name, []).append(time.perf_counter() - start)
            await app.workers.wait_for_complete()

        def column(name: str) -> list[str]:
            return ["down"] * list(app.screen.block.listing.columns).index(name) + ["enter"]

        await painted(app)
        for _ in range(REPEATS):
            await step("open the overview", "enter")
            await step("list the documents", "enter")
            await step("sort by score", "s", *column("score"))
            await step("sort by year", "s", *column("year"))
            await step(None, "x")
            await step("filter by score", "f", *column("score"), *">0.5", "enter")
            await step(None, "x")
            await step("filter by party", "f", *column("party"), *"North", "enter")
            await step(None, "x")
            await step("open a document", "enter")
            await pilot.press("escape")
            await step("search the whole text", "slash", *"patent license", "enter")
            await step("group by party", "g", "enter")
            await pilot.press("escape", "escape", "escape")
    return times


def measure(runs: Path) -> None:
    starts = []
    for _ in range(REPEATS):
        start = time.time()
        command = [sys.executable, __file__, "--first-screen", "--runs", runs]
        starts.append(float(subprocess.check_output(command)) - start)
    times = {"first screen, from process start": starts, **asyncio.run(steps(runs))}
    for name, seconds in times.items():
        print(f"{name:<34}{statistics.median(seconds) * 1000:>7.0f} ms  (median of {REPEATS})")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the TUI on a large synthetic run.")
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--per-document", type=int, default=10)
    parser.add_argument("--runs", type=Path, help="keep the run here, and reuse it if it exists")
    parser.add_argument("--first-screen", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.first_screen:
        return asyncio.run(first_screen(options.runs))
    with TemporaryDirectory() as scratch:
        runs = options.runs or Path(scratch)
        if not (runs / RUN).exists():
            build(runs, options.passages // options.per_document, options.per_document)
        corpus = Runs(runs).manifest(RUN).corpus
        print(f"{corpus.passages:,} passages, {corpus.records:,} documents, {os.cpu_count()} cores")
        measure(runs)


if __name__ == "__main__":
    main()

"""An in-memory DuckDB connection with views over all runs, which no query can change."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from threading import Lock, Thread, current_thread
from typing import Any, Self

import duckdb
import pyarrow.parquet as pq

from audit.store import scores
from audit.store.folder import RunFolder, folders
from audit.store.sql import literal, nothing, parquet
from schemas.errors import InputError, RunError
from schemas.run import RunManifest
from schemas.storage import digest
from schemas.tables import TABLES

_RUNS = "run, kind, status, created, model, model_revision, bundle, system, command"
_RELIABILITY = """run VARCHAR, axis VARCHAR, accuracy DOUBLE, measured_on VARCHAR, texts BIGINT,
    "offset" DOUBLE, gain DOUBLE, false_alarms DOUBLE, claim_holds BOOLEAN"""


class Runs:
    """The runs of one folder as they are now. Open it again to see what was written since.

    `manifests` holds the runs that open, newest first; `damaged` says why the others do not.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifests: dict[str, RunManifest] = {}
        self.damaged: dict[str, str] = {}
        self._cursors: dict[Thread, duckdb.DuckDBPyConnection] = {}
        self._held: str | None = None
        self._holding = Lock()
        sources: dict[str, list[str]] = {table: [] for table in TABLES}
        for folder in folders(path):
            try:
                manifest = folder.manifest()
                queries = _queries(folder, manifest)
            except RunError as error:
                self.damaged[folder.name] = str(error)
                continue
            self.manifests[folder.name] = manifest
            for table, query in queries.items():
                columns = ", ".join(f"{c}::{kind} AS {c}" for c, kind in TABLES[table].items())
                sources[table].append(f"SELECT {literal(folder.name)}, {columns} FROM {query}")
        self.manifests = dict(sorted(self.manifests.items(), key=lambda m: m[1].created)[::-1])
        self._connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "max_expression_depth": 100_000}
        )
        self._describe_runs()
        for table, parts in sources.items():
            union = " UNION ALL ".join([nothing({"run": "VARCHAR", **TABLES[table]}), *parts])
            try:
                self._connection.execute(f"CREATE VIEW {table} AS {union}")
            except duckdb.IOException as error:
                raise RunError(f"A run changed while it was opened. Try again. {error}") from error
        self._connection.execute(files("audit.store").joinpath("statistics.sql").read_text("utf-8"))
        allowed = str(path.resolve())
        self._connection.execute(
            f"""SET allowed_directories = [{literal(allowed)}, {literal(glob.escape(allowed))}];
            SET enable_external_access = false; SET lock_configuration = true"""
        )

    def manifest(self, run: str) -> RunManifest:
        if run in self.damaged:
            raise RunError(f"The run {run!r} cannot be opened: {self.damaged[run]}.")
        if run not in self.manifests:
            known = ", ".join(self.manifests) or "none"
            raise RunError(f"There is no run {run!r} in {self.path}. Runs there: {known}.")
        return self.manifests[run]

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """The result of one SELECT, as a dict for each row."""
        with self.select(sql, parameters) as cursor:
            names = column_names(cursor)
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    @contextmanager
    def select(
        self, sql: str, parameters: Sequence[Any] = ()
    ) -> Iterator[duckdb.DuckDBPyConnection]:
        """A cursor of its own on one SELECT, so any thread may call this and fetch in pages."""
        with self._cursor() as cursor:
            statements = cursor.extract_statements(sql)
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise InputError("Runs are read-only: give exactly one SELECT statement.")
            yield cursor.execute(sql, parameters)

    def held(self, sql: str) -> str:
        """The name of a table in memory with this query's rows. Only the latest one is kept."""
        name = f"held.rows_{digest(sql)}"
        with self._holding, self._cursor() as cursor:
            if name != self._held:
                self._held = None
                cursor.execute("DROP SCHEMA IF EXISTS held CASCADE; CREATE SCHEMA held")
                cursor.execute(f"CREATE TABLE {name} AS FROM query({literal(sql)})")
                self._held = name
        return name

    def interrupt(self, thread: Thread) -> None:
        """Stop the query that `thread` is running, if any."""
        if cursor := self._cursors.get(thread):
            with suppress(duckdb.ConnectionException):  # It has just ended.
                cursor.interrupt()

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with self._connection.cursor() as cursor:
                self._cursors[current_thread()] = cursor
                yield cursor
        except duckdb.Error as error:
            raise InputError(str(error)) from error
        finally:
            self._cursors.pop(current_thread(), None)

    def _describe_runs(self) -> None:
        execute = self._connection.execute
        execute(f"CREATE TABLE runs ({_RUNS.replace(',', ' VARCHAR,')} VARCHAR)")
        execute(f"CREATE TABLE reliability ({_RELIABILITY})")
        for name, m in self.manifests.items():
            bundle = m.reader and f"{m.reader.bundle}@{m.reader.version}"
            row = [name, m.kind, m.status, m.created, m.model, m.model_revision, bundle, m.system]
            execute(f"INSERT INTO runs VALUES (?{', ?' * len(row)})", [*row, m.command])
            for axis, figures in m.reader.axes.items() if m.reader else ():
                values = [name, axis, *figures.model_dump().values()]
                execute(f"INSERT INTO reliability VALUES ({', '.join('?' * len(values))})", values)


def stamp(path: Path) -> dict[Path, int]:
    """A value that changes whenever a run in this folder gains, loses or replaces a file."""
    changed = {}
    with suppress(OSError):  # Opening the runs reports a folder that cannot be read.
        for folder in folders(path):
            for place in (folder.path, folder.work):
                with suppress(FileNotFoundError):
                    changed[place] = place.stat().st_mtime_ns
    return changed


def column_names(cursor: duckdb.DuckDBPyConnection) -> list[str]:
    """A result's column names, numbered where they repeat so that none is lost."""
    names: list[str] = []
    for column in cursor.description:
        name = column[0]
        while name in names:
            name += f"_{len(names)}"
        names.append(name)
    return names


def _queries(folder: RunFolder, manifest: RunManifest) -> dict[str, str]:
    """For each table that the run has, what to select from."""
    stored = {table: path for table in TABLES if (path := folder.part(table)).exists()}
    required = ["documents"] if manifest.corpus else []
    if manifest.status == "complete":
        required += ["passages", "leanings"] if manifest.corpus else []
        required += ["answers", "readings", "findings"] if manifest.inquiry else []
    queries = {table: parquet([path]) for table, path in stored.items()}
    expected = {folder.part(table): TABLES[table] for table in (*stored, *required)}
    if manifest.corpus and "leanings" not in stored:
        passages = scores.passages_query(folder, manifest.axes)
        leanings = scores.leanings_query(folder, manifest.axes, passages)
        queries |= {"passages": f"({passages})", "leanings": f"({leanings})"}
        expected[scores.texts_file(folder)] = scores.TEXTS
        expected |= dict.fromkeys(scores.score_files(folder), scores.SCORES)
    for path, columns in expected.items():
        try:
            whole = set(columns) <= set(pq.read_schema(path).names)
        except (OSError, ValueError):
            whole = False
        if not whole:
            raise RunError(f"{path.name} is missing or damaged")
    return queries

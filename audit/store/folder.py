"""One run's folder: a manifest and Parquet parts, each written atomically."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout
from pydantic import ValidationError

from schemas.errors import InputError, RunError
from schemas.run import RUN_FORMAT, RunManifest
from schemas.storage import atomic, write_text
from schemas.tables import TABLES

DEFAULT_RUNS = Path("audit-runs")
_ARROW = {
    "BOOLEAN": pa.bool_(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "VARCHAR": pa.string(),
    "JSON": pa.string(),
}
# Hidden folders are not runs, and a name must not leave the runs folder.
_UNUSABLE = re.compile(r"^\.|^\s|\s$|[\x00-\x1f\x7f/\\]")


def arrow_schema(columns: Mapping[str, str]) -> Any:
    return pa.schema([(name, _ARROW[kind]) for name, kind in columns.items()])


@dataclass(frozen=True)
class RunFolder:
    """`work` holds what an unfinished run needs in order to resume, and goes when it is done."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def work(self) -> Path:
        return self.path / "work"

    def part(self, table: str) -> Path:
        return self.path / f"{table}.parquet"

    def manifest(self) -> RunManifest:
        try:
            fields = json.loads((self.path / "manifest.json").read_bytes())
            if fields["format_version"] > RUN_FORMAT:
                raise RunError("a newer polivec wrote it; upgrade to open it")
            return RunManifest.model_validate(fields)
        except (OSError, ValueError, ValidationError, KeyError, TypeError) as error:
            raise RunError("its manifest.json is missing or damaged") from error

    def save(self, manifest: RunManifest) -> None:
        write_text(self.path / "manifest.json", manifest.model_dump_json(indent=1))

    def write(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        with atomic(self.part(table)) as scratch:
            pq.write_table(pa.Table.from_pylist(rows, arrow_schema(TABLES[table])), scratch)

    def finish(self, manifest: RunManifest) -> None:
        self.save(manifest.model_copy(update={"status": "complete"}))
        shutil.rmtree(self.work, ignore_errors=True)


def folders(runs: Path) -> list[RunFolder]:
    found = runs.iterdir() if runs.is_dir() else ()
    return [RunFolder(p) for p in sorted(found) if p.is_dir() and not p.name.startswith(".")]


def check_name(name: str) -> None:
    if not name or len(name.encode()) > 200 or _UNUSABLE.search(name):
        raise InputError(
            f"{name!r} cannot name a run. A name is a folder's: at most 200 bytes, no slash or "
            "control character, no leading dot, and no space at either end."
        )


def existing(runs: Path, identity: str, name: str | None) -> RunFolder | None:
    """The run that this very job began or finished. Another job's run is never touched."""
    for folder in folders(runs):
        if name not in (None, folder.name):
            continue
        try:
            if folder.manifest().identity == identity:
                return folder
        except RunError:
            pass  # A damaged run is nobody's to resume.
    if name is not None and (runs / name).exists():
        raise RunError(
            f"A run named {name!r} exists, made from another input, model, bundle or options. "
            f"Choose another --name, or delete {runs / name}."
        )
    return None


def unfinished_or_new(runs: Path, identity: str) -> str:
    """The first numbered variant of an identity that no finished run has."""
    variants = (f"{identity}-{n}" for n in count())
    return next(
        variant
        for variant in variants
        if not (folder := existing(runs, variant, None)) or folder.manifest().status != "complete"
    )


@contextmanager
def claim(
    staged: RunFolder, manifest: RunManifest, name: str | None, stem: str
) -> Iterator[RunFolder]:
    """Hold this job's run: the one it began, or `staged` moved into place under a free name."""
    runs = staged.path.parent
    with FileLock(runs / ".lock"):
        folder = existing(runs, manifest.identity, name)
        if folder is None:
            stem = re.sub(r"[^\w.-]+", "-", stem).strip(".-")[:40] or "run"
            names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
            folder = RunFolder(runs / (name or next(n for n in names if not (runs / n).exists())))
            staged.save(manifest)
            staged.path.rename(folder.path)
    lock = FileLock(folder.path / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise RunError(f"Another scan is writing the run {folder.name!r}. Wait for it.") from error
    try:
        yield folder
    finally:
        lock.release()


@contextmanager
def staging(runs: Path) -> Iterator[RunFolder]:
    """A hidden folder in which to prepare a run, so that bad input leaves nothing behind."""
    runs.mkdir(parents=True, exist_ok=True)
    for n in count():
        # Its lock dies with the process, so what a killed scan left here is cleared by the next.
        lock = FileLock(runs / f".staging-{n}.lock", timeout=0)
        try:
            lock.acquire()
            break
        except Timeout:
            continue
    folder = RunFolder(runs / f".staging-{n}")
    try:
        shutil.rmtree(folder.path, ignore_errors=True)
        folder.work.mkdir(parents=True)
        yield folder
    finally:
        shutil.rmtree(folder.path, ignore_errors=True)
        lock.release()

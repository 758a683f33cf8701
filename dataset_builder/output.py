"""The folder that a build adds to. Rows are only appended, so a user's edits are never lost."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dataset_builder import store
from dataset_builder.split import event_split
from dataset_builder.store import Row
from dataset_builder.validate import Placed, check, place
from schemas.errors import InputError
from schemas.storage import write_text

# The builder's own files. Being hidden, they are never pushed.
WORK = ".build"


def held_rows(folder: Path) -> list[Row]:
    """The statements in the folder, which must be new, empty or a dataset."""
    if (folder / store.MANIFEST).exists():
        return [row for rows in store.read_all(folder).get("default", {}).values() for row in rows]
    if folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} exists and is not a dataset. Name a new folder with --output.")
    return []


@contextmanager
def opened(folder: Path) -> Iterator[None]:
    """Make the folder a dataset, and keep other builds out of it."""
    held_rows(folder)
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / WORK / "lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"Another build is writing to {folder}. Wait for it to end.") from error
    with lock:
        if not (folder / store.MANIFEST).exists():
            _write_manifest(folder, {"format": store.FORMAT, "release": "0.1.0"})
        yield


def screen(folder: Path, pairs: Sequence[list[Row]]) -> dict[str, str]:
    """Why each of these pairs that would fail validation in the folder does so, by pair id."""
    tables = store.read_all(folder) if (folder / store.MANIFEST).exists() else {}
    counts = {split: len(rows) for split, rows in tables.get("default", {}).items()}
    new = []
    for row in (row for pair in pairs for row in pair):
        split = event_split(row["event_id"])
        counts[split] = counts.get(split, 0) + 1
        new.append(Placed("default", split, counts[split], row))
    ids = {row["pair_id"] for pair in pairs for row in pair}
    rejected: dict[str, str] = {}
    for failure in check(place(tables) + new):
        if (
            isinstance(failure.where, Placed)
            and (id_ := str(failure.where.row.get("pair_id"))) in ids
        ):
            rejected.setdefault(id_, failure.problem)
    return rejected


def append(folder: Path, pairs: Sequence[list[Row]], sources: Mapping[str, Sequence[str]]) -> None:
    """Add pairs to their splits. `sources` extend the manifest's lists of where pairs came from."""
    manifest = store.manifest(folder)
    for kind, names in sources.items():
        manifest[kind] = sorted({*manifest.get(kind, []), *names})
    _write_manifest(folder, manifest)
    held = store.read_all(folder).get("default", {})
    for split in store.SPLITS["default"]:
        new = [row for pair in pairs for row in pair if event_split(row["event_id"]) == split]
        if new or split not in held:
            rows = held.get(split, []) + new
            write_text(folder / store.file_name("default", split), store.as_lines(rows))


def _write_manifest(folder: Path, manifest: Row) -> None:
    write_text(folder / store.MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")

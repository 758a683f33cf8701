"""A dataset folder, laid out as a Hub repository. Reading needs only the standard library."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from schemas.errors import InputError

Row = dict[str, Any]
# Rows by config, then by split.
Tables = dict[str, dict[str, list[Row]]]

FORMAT = 1
MANIFEST = "manifest.json"
EVENTS = "events.jsonl"
SPLITS = {
    "default": ("train", "validation", "test"),
    "neutral": ("train", "validation", "test"),
    "survey": ("calibration", "audit"),
}


def read(folder: Path, config: str, split: str) -> list[Row]:
    """The rows of one split. In each pair, the positive pole's row comes first."""
    if split not in splits_of(config):
        raise InputError(
            f"Config {config} has no split {split!r}. Choose from: {', '.join(SPLITS[config])}."
        )
    manifest(folder)
    path = folder / file_name(config, split)
    if not path.is_file():
        raise InputError(f"{folder} has no {file_name(config, split)}. Name a dataset that has it.")
    return read_lines(path)


def splits_of(config: str) -> tuple[str, ...]:
    if config not in SPLITS:
        raise InputError(f"There is no config named {config!r}. Choose from: {', '.join(SPLITS)}.")
    return SPLITS[config]


def read_all(folder: Path) -> Tables:
    """Every split that the folder has. A user's own build has only the default config."""
    manifest(folder)
    tables: Tables = {}
    for config, split in _present(folder):
        tables.setdefault(config, {})[split] = read(folder, config, split)
    return tables


def version(folder: Path) -> str:
    """The release number and a hash of the rows, such as `1.0.0+3f9a1c2b7d04`."""
    content = hashlib.sha256()
    for config, split in _present(folder):
        name = file_name(config, split)
        # Git may check the files out with either line ending.
        content.update(b"\n".join([name.encode(), *(folder / name).read_bytes().splitlines(), b""]))
    return f"{manifest(folder)['release']}+{content.hexdigest()[:12]}"


def manifest(folder: Path) -> Row:
    path = folder / MANIFEST
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(
            f"{folder} is not a polivec dataset, as its {MANIFEST} cannot be read ({error}). "
            "Name a folder that `polivec dataset build` wrote."
        ) from error
    if not isinstance(found, dict) or found.get("format") != FORMAT or "release" not in found:
        raise InputError(f"{path} is not in dataset format {FORMAT}. Upgrade polivec, or rebuild.")
    return found


def file_name(config: str, split: str) -> str:
    return f"{config}/{split}.jsonl"


def read_lines(path: Path) -> list[Row]:
    """The objects of a JSON Lines file."""
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    rows = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise InputError(f"{path}, line {number}, is not JSON ({error}). Mend it.") from error
        if not isinstance(row, dict):
            raise InputError(f"{path}, line {number}, is not a JSON object. Mend it.")
        rows.append(row)
    return rows


def as_lines(rows: Iterable[Mapping[str, Any]], ascii_only: bool = False) -> str:
    return "".join(json.dumps(row, ensure_ascii=ascii_only) + "\n" for row in rows)


def _present(folder: Path) -> list[tuple[str, str]]:
    return [
        (config, split)
        for config, splits in SPLITS.items()
        for split in splits
        if (folder / file_name(config, split)).is_file()
    ]

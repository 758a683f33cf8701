"""Where polivec keeps things, and how it writes them."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import platformdirs


def cache_dir(*parts: str) -> Path:
    """A folder in the user's cache, which `POLIVEC_CACHE` can move."""
    root = os.environ.get("POLIVEC_CACHE") or platformdirs.user_cache_dir("polivec")
    return Path(root, *parts)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}.tmp")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """A short, stable name for values whose `repr` is stable."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

"""What a reader is told, and what it yields."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from schemas.errors import InputError
from schemas.progress import say
from schemas.text import printable

# What a format's reader yields: where the row stands ("a.csv, line 3"), and its value.
Row = tuple[str, Any]


@dataclass(frozen=True)
class Record:
    """One document. `text` and `meta` always survive strict JSON and UTF-8 encoding."""

    doc: int
    source: str
    text: str
    meta: dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """Messages call these by their command-line names, such as `--text-column`."""

    text_column: str | None = None
    encoding: str = "utf-8"
    role: str = "assistant"
    sheet: str | None = None
    input_format: str | None = None
    delimiter: str | None = None
    # Where runs are stored. Folders and globs leave it alone, as they do any `audit-runs`.
    runs: str | None = None


def refusal(message: str) -> InputError:
    """Messages quote users' files, so they are made safe for a terminal."""
    return InputError(_shown(message))


@lru_cache(maxsize=1024)
def note(message: str) -> None:
    """Tell the user once, however many passes are made over the corpus."""
    say(_shown(message))


def _shown(message: str) -> str:
    return printable(message).encode(errors="backslashreplace").decode()

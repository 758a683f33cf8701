"""What a reader is told, and what it yields."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Record:
    """One document. `text` and `meta` always survive strict JSON and UTF-8 encoding."""

    doc: int
    source: str
    text: str
    meta: dict[str, Any]


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line option of the same name, which messages refer to."""

    text_column: str | None = None
    encoding: str = "utf-8"
    role: str = "assistant"
    sheet: str | None = None
    input_format: str | None = None
    delimiter: str | None = None

"""The limits on a record, and its values as strict JSON can hold them."""

import base64
import math
from collections.abc import Mapping
from datetime import date, time
from typing import Any

from audit.corpus.records import refusal
from schemas.errors import InputError

MAX_CHARACTERS = 50_000_000
MAX_DEPTH = 100


def check_size(characters: int, where: str) -> None:
    if characters > MAX_CHARACTERS:
        raise refusal(
            f"{where}: a record is longer than the limit of {MAX_CHARACTERS:,} characters. "
            "Split it into several, or look for a quote that is never closed."
        )


def too_deep(where: str) -> InputError:
    return refusal(
        f"{where}: a record is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
    )


def valid_text(text: str) -> str:
    """Half of a surrogate pair, as a cut emoji leaves in JSON, becomes U+FFFD."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def plain(value: Any, where: str, depth: int = 0) -> Any:
    """`value` in JSON's own types, with no NaN or infinity."""
    if isinstance(value, str):
        check_size(len(value), where)
        return valid_text(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if depth >= MAX_DEPTH:
        raise too_deep(where)
    if isinstance(value, Mapping):
        return {valid_text(str(key)): plain(item, where, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, where, depth + 1) for item in value]
    return plain(_simpler(value), where, depth + 1)


def _simpler(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):  # Blanks of pandas, without importing it.
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        return value.tolist()
    return str(value)

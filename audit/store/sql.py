"""Put users' strings into SQL where a parameter cannot go."""

import glob
from collections.abc import Iterable
from pathlib import Path


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def parquet(paths: Iterable[Path]) -> str:
    """Read exactly these files, whatever characters their paths hold."""
    names = ", ".join(literal(glob.escape(str(path.resolve()))) for path in paths)
    return f"read_parquet([{names}], hive_partitioning = false)"


def nothing(columns: dict[str, str]) -> str:
    """A query with these columns and no rows."""
    typed = ", ".join(f"NULL::{kind} AS {name}" for name, kind in columns.items())
    return f"SELECT {typed} WHERE false"

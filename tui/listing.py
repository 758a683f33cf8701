"""A table that the user can search, filter and sort, as SQL. It knows nothing of the screen."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

from audit.export import plain_rows
from audit.store.sql import literal
from audit.store.views import Runs, column_names

Row = dict[str, Any]
_TEST = re.compile(r"\s*(!=|<=|>=|=|<|>|~)?\s*(.*?)\s*", re.DOTALL)
# A double holds 15 digits exactly. Longer numbers are ids, and are compared as text.
_NUMBER = re.compile(r"[-+]?(?=.{1,15}\Z)([0-9]+\.?[0-9]*|\.[0-9]+)")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def contains(text: str, term: str) -> str:
    """SQL: does the expression `text` hold `term`, taken literally, in any case?"""
    return f"regexp_matches({text}, {literal(term)}, 'il')"


def given(rows: list[Row], types: dict[str, str]) -> str:
    """A query for rows that are already at hand."""
    parsed = f"from_json({literal(json.dumps(rows))}, {literal(json.dumps([types]))})"
    return f"SELECT unnest({parsed}, recursive := true)"


@dataclass(frozen=True)
class Column:
    """SQL for a column's value, for that value as text, and for what it is sorted by."""

    value: str
    text: str
    keys: tuple[str, ...]


def own(names: Iterable[str]) -> dict[str, Column]:
    return {n: Column(quoted(n), f"{quoted(n)}::VARCHAR", (quoted(n),)) for n in names}


def untyped(value: str, text: str) -> Column:
    """A column of the user's, which may hold numbers: 9 sorts before 10."""
    return Column(value, text, (f"try_cast({text} AS DOUBLE)", text))


@dataclass(frozen=True)
class Filter:
    """`test` is what the user typed: a value, after one of = != < <= > >= ~ or none."""

    column: str
    test: str

    def __str__(self) -> str:
        operator, value = self._parts()
        return f"{self.column} {operator} {value or '(empty)'}"

    def sql(self, column: Column) -> str:
        operator, value = self._parts()
        if operator == "~":
            return contains(column.text, value)
        left, right = f"lower({column.text})", f"lower({literal(value)})"
        if not value:
            left = f"coalesce({left}, '')"
        elif _NUMBER.fullmatch(value):
            left, right = f"try_cast({column.text} AS DOUBLE)", f"{literal(value)}::DOUBLE"
        return f"{left} {'IS DISTINCT FROM' if operator == '!=' else operator} {right}"

    def _parts(self) -> tuple[str, str]:
        match = _TEST.fullmatch(self.test)
        assert match  # The pattern fits any text.
        return match[1] or "=", match[2]


@dataclass(frozen=True)
class Choices:
    """What the user has asked of a table."""

    search: str = ""
    filters: tuple[Filter, ...] = ()
    sort: str | None = None
    descending: bool = False


@dataclass(frozen=True)
class Listing:
    """`order` must be total, so that no row is on two pages. Only the user's own query has none."""

    source: str
    columns: dict[str, Column]
    order: str | None
    matches: Callable[[str], str] | None = None
    """From a search term to its condition. By default, any column holds the term."""
    hold: bool = False
    """Whether to keep `source` in memory, so that no sort or filter reads the files again."""

    def sql(self, choices: Choices, window: str = "") -> str:
        if self.order is None and choices == Choices():
            return self.source
        keys = self.columns[choices.sort].keys if choices.sort in self.columns else ()
        direction = "DESC" if choices.descending else "ASC"
        terms = [*(f"{key} {direction} NULLS LAST" for key in keys), *filter(None, [self.order])]
        order = f"ORDER BY {', '.join(terms)}" if terms else ""
        values = ", ".join(f"{c.value} AS {quoted(name)}" for name, c in self.columns.items())
        # The user's columns are taken out of their JSON only for the rows that are shown.
        return f"SELECT {values} FROM ({self._matching(choices)} {order} {window})"

    def rows(self, runs: Runs, choices: Choices, start: int, count: int) -> list[Row]:
        skip = start if self.order is None else 0
        window = "" if self.order is None else f"LIMIT {count} OFFSET {start}"
        with runs.select(self._ready(runs).sql(choices, window)) as cursor:
            names = column_names(cursor)
            found = islice(plain_rows(cursor), skip, skip + count)
            return [dict(zip(names, row, strict=True)) for row in found]

    def count(self, runs: Runs, choices: Choices) -> int:
        matching = self._ready(runs)._matching(choices)
        return int(runs.rows(f"SELECT count(*) AS n FROM ({matching})")[0]["n"])

    def _ready(self, runs: Runs) -> Self:
        return replace(self, source=f"FROM {runs.held(self.source)}") if self.hold else self

    def _matching(self, choices: Choices) -> str:
        tests = [f.sql(self.columns[f.column]) for f in choices.filters]
        if term := choices.search:
            anywhere = " OR ".join(contains(c.text, term) for c in self.columns.values())
            tests.append(self.matches(term) if self.matches else anywhere)
        table = f"({self.source})"
        if self.order is None:
            # `query` takes a final semicolon or comment, and the names tell twin columns apart.
            table = f"query({literal(self.source)}) t({', '.join(map(quoted, self.columns))})"
        return f"FROM {table} WHERE {' AND '.join(f'({test})' for test in tests) or 'true'}"

"""Part each row of a source into its text and its other columns."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from audit.corpus.chats import EVERY_ROLE, Turns, is_turn
from audit.corpus.columns import CHAT_NAMES, choose_column, fold, listed, may_hold_text
from audit.corpus.records import ReadOptions, Row, note, refusal
from audit.corpus.values import check_size, plain
from schemas.text import excerpt

# The column is chosen from the first rows, and from more of them while none has a likely name.
_HEAD, _LONGEST_HEAD = 20, 1000
_JSON_LIST = re.compile(r"\s*\[\s*[{\]]")


def documents(
    source: str, rows: Iterator[Row], options: ReadOptions, turns: Turns
) -> Iterator[tuple[str, dict[str, Any]]]:
    head = _head(rows, options)
    tables = [value for _, value in head if isinstance(value, Mapping) and value]
    column, log = None, False
    if tables:
        log = not options.text_column and is_turn(tables[0])
        column = _turn_column(tables[0]) if log else choose_column(source, tables, options)
    if log and turns.role != EVERY_ROLE:
        note(f"Rows are chat turns. Only the role {turns.role!r} is read; --role names another.")
    warned = False
    for where, value in chain(head, rows):
        meta = {}
        if isinstance(value, Mapping):
            if column is None and value:
                column = choose_column(where, [value], options)
            meta = dict(value)
            if (key := _key(meta, column)) is None and not warned:
                warned = True
                note(f"{where} has no {column or 'text'!r}. Such records count as empty.")
            text = meta.pop(key, None)
            value = [value] if log else _cell(text, key, where, options)
        elif isinstance(value, int | bytes) or (isinstance(value, float) and value == value):
            raise refusal(
                f"{where}: {excerpt(repr(value), 40)} is no record. Give a string or an object."
            )
        yield _text(plain(value, where), where, turns), plain(meta, where)


def _head(rows: Iterator[Row], options: ReadOptions) -> list[Row]:
    head, named = [], False
    for where, value in rows:
        head.append((where, value))
        named |= not isinstance(value, Mapping) or any(may_hold_text(key, options) for key in value)
        if len(head) >= (_HEAD if named else _LONGEST_HEAD):
            break
    return head


def _turn_column(turn: Mapping[Any, Any]) -> Any:
    return _key(turn, "content") or _key(turn, "value")


def _key(row: Mapping[Any, Any], column: Any) -> Any:
    if column in row:
        return column
    return next((key for key in row if fold(key) == fold(column)), None)


def _cell(value: Any, column: Any, where: str, options: ReadOptions) -> Any:
    """Undo what storage did to a text: Parquet may hold it as bytes, a table a chat as JSON."""
    if isinstance(value, bytes):
        try:
            value = value.decode(options.encoding)
        except (UnicodeError, LookupError) as error:
            raise refusal(
                f"{where}: the text is not {options.encoding}. Name its encoding with --encoding."
            ) from error
    if isinstance(value, str) and fold(column) in CHAT_NAMES and _JSON_LIST.match(value):
        try:
            return json.loads(value)
        except (ValueError, RecursionError) as error:
            raise refusal(
                f"{where}: the turns in {column!r} are not valid JSON. Export them as JSON Lines."
            ) from error
    return value


def _text(value: Any, where: str, turns: Turns) -> str:
    if isinstance(value, dict):
        raise refusal(
            f"{where}: the text is an object with the keys {listed(value)}. "
            "Give one text a record, or name another column with --text-column."
        )
    if isinstance(value, list):
        paragraphs = all(isinstance(item, str) for item in value)
        value = "\n\n".join(value) if paragraphs else turns.text(value, where)
    text = "" if value is None else str(value)
    check_size(len(text), where)
    return "" if text.isspace() else text

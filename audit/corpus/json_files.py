"""JSON Lines and JSON arrays. One reader serves both, as each is often named like the other."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from audit.corpus.columns import may_hold_text
from audit.corpus.records import ReadOptions, Row, note, refusal
from audit.corpus.sources import Source
from audit.corpus.streams import pieces
from audit.corpus.values import check_size, too_deep
from schemas.errors import InputError
from schemas.text import excerpt

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_WINDOW = 1 << 16
_LONGEST_TOKEN = len(r"\ud83d\ude00")


def read_json(source: Source, options: ReadOptions) -> Iterator[Row]:
    scanner = _Scanner(source, options.encoding)
    wrapped = scanner.peek() == "{"
    rows = _rows(scanner)
    head = list(islice(rows, 2))
    if wrapped and len(head) == 1 and (key := _list_of_records(head[0][1], options)):
        note(f"{source.name}: reading the records under {key!r}.")
        for number, item in enumerate(head[0][1][key], 1):
            yield f"{source.name}, record {number}", item
    else:
        yield from chain(head, rows)


def _list_of_records(value: dict[str, Any], options: ReadOptions) -> str | None:
    """The key of the records in a file like `{"count": 2, "data": [{...}, {...}]}`."""
    if any(may_hold_text(key, options) for key in value):
        return None
    keys = [
        key
        for key, items in value.items()
        if isinstance(items, list) and items and isinstance(items[0], dict)
    ]
    return keys[0] if len(keys) == 1 else None


class _Scanner:
    """Decodes one value at a time from a window on the text, and knows its line."""

    def __init__(self, source: Source, encoding: str) -> None:
        self.source = source
        self.pieces = pieces(source, encoding)
        self.text, self.at, self.line = "", 0, 1

    @property
    def where(self) -> str:
        return f"{self.source.name}, line {self.line}"

    def peek(self) -> str:
        """The next character that is not space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self.text, self.at):
                self._move(space.end())
            if self.at < len(self.text) or not self._fill():
                return self.text[self.at : self.at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def row(self) -> Row:
        self.peek()
        where = self.where
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut = "Unterminated" in error.msg or len(self.text) - error.pos <= _LONGEST_TOKEN
                if cut:
                    check_size(len(self.text) - self.at, where)
                if not (cut and self._fill()):
                    raise self._explain(error) from error
            except RecursionError as error:
                raise too_deep(where) from error
            except ValueError as error:
                raise self.broken("a number has too many digits") from error
            else:
                check_size(end - self.at, where)
                self._move(end)
                return where, value

    def broken(self, cause: str) -> InputError:
        shown = excerpt(self.text[self.at : self.at + 200].partition("\n")[0], 60)
        remedy = "Mend or remove it"
        if not self.source.path:
            remedy += ", or name another format with --input-format"
        place = f"`{shown}`" if shown else "the end of the file"
        return refusal(f"{self.where}: not valid JSON ({cause}) at {place}. {remedy}.")

    def _explain(self, error: json.JSONDecodeError) -> InputError:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        if error.doc[error.pos : error.pos + 1] == "\n":
            cause = "The line ends inside a string"
        if later := self.text.count("\n", self.at, error.pos):
            cause += f" by line {self.line + later}"
        return self.broken(cause[0].lower() + cause[1:])

    def _move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _fill(self) -> bool:
        """At least double what is left, so that a long record takes linear time."""
        more, wanted = [], max(_WINDOW, len(self.text) - self.at)
        for piece in self.pieces:
            more.append(piece)
            if (wanted := wanted - len(piece)) <= 0:
                break
        if more:
            self.text, self.at = "".join([self.text[self.at :], *more]), 0
        return bool(more)


def _rows(scanner: _Scanner) -> Iterator[Row]:
    if scanner.take("["):
        yield from _array(scanner)
        if scanner.peek():
            raise scanner.broken("more follows the array; in JSON Lines, make each line an object")
    while scanner.peek():
        yield scanner.row()


def _array(scanner: _Scanner) -> Iterator[Row]:
    while not scanner.take("]"):
        yield scanner.row()
        if not scanner.take(",") and scanner.peek() != "]":
            raise scanner.broken("expecting ',' or the ']' that ends the array")

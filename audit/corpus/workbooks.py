"""Excel workbooks."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

import openpyxl

from audit.corpus.columns import fold, listed
from audit.corpus.records import ReadOptions, Row, note, refusal
from audit.corpus.sources import Source
from audit.corpus.streams import damaged, open_seekable
from audit.corpus.tables import HEAD, find_header, name_cells, names_text, note_title
from schemas.errors import PolivecError

# Excel stores a control character as _x000D_, and openpyxl leaves it so.
_ESCAPE = re.compile("_x(00[01][0-9A-F])_")


def read_workbook(source: Source, options: ReadOptions) -> Iterator[Row]:
    with open_seekable(source) as file:
        try:
            with warnings.catch_warnings(action="ignore"):  # They concern styles.
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            yield from _table(source.name, _choose_sheet(source.name, book, options), options)
        except PolivecError:
            raise
        except Exception as error:  # openpyxl has no error family of its own.
            raise damaged(source, "xlsx", error) from error


def _choose_sheet(name: str, book: Any, options: ReadOptions) -> Any:
    sheets = book.worksheets
    if options.sheet:
        for sheet in sheets:
            if fold(sheet.title) == fold(options.sheet):
                return sheet
        raise refusal(
            f"{name} has no sheet {options.sheet!r}. Name one of {_titles(sheets)} with --sheet."
        )
    headers = {sheet: _header(sheet, options) for sheet in sheets}
    used = [sheet for sheet in sheets if headers[sheet]]
    visible = [sheet for sheet in used if sheet.sheet_state == "visible"] or used
    likely = [sheet for sheet in visible if names_text(headers[sheet], options)] or visible
    if len(likely) > 1:
        raise refusal(f"{name} has the sheets {_titles(likely)}. Name one with --sheet.")
    chosen = (likely or sheets)[0]
    if others := [sheet for sheet in used if sheet is not chosen]:
        note(f"{name}: reading the sheet {chosen.title!r}. Not read: {_titles(others)}.")
    return chosen


def _titles(sheets: list[Any]) -> str:
    return listed(sheet.title for sheet in sheets)


def _header(sheet: Any, options: ReadOptions) -> list[Any]:
    head = list(islice(_cells(sheet), HEAD))
    at = find_header(head, options)
    return [] if at is None else head[at]


def _table(name: str, sheet: Any, options: ReadOptions) -> Iterator[Row]:
    head = list(islice(_cells(sheet), HEAD))
    if (at := find_header(head, options)) is None:
        return
    rows = ((f"{name}, row {number}", cells) for number, cells in enumerate(_cells(sheet), 1))
    header = next(islice(rows, at, None))
    note_title(header[0], head[:at])
    yield from name_cells(header, rows, options)


def _cells(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # Some writers state too few rows, which would cut the table short.
    for row in sheet.iter_rows(values_only=True):
        yield [_value(cell) for cell in row]


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()  # Excel has no type for a date alone.
    return cell

"""CSV and TSV. The header decides the delimiter, and a row that does not fit it is refused."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from statistics import fmean

from audit.corpus.records import ReadOptions, Row, note, refusal
from audit.corpus.sources import Source
from audit.corpus.streams import lines
from audit.corpus.tables import HEAD, filled, find_header, name_cells, names_text, note_title
from audit.corpus.values import MAX_CHARACTERS, check_size

_DELIMITERS = ",;\t|"
# In a file of one column, commas belong to the text.
_NO_DELIMITER = "\udffe"


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    above: list[list[str]]
    header: list[str]
    header_line: int
    padded: bool  # A space follows each delimiter.
    merit: tuple[float, ...]


def read_csv(source: Source, options: ReadOptions) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CHARACTERS))
    numbered = lines(source, options.encoding)
    head = list(islice(numbered, HEAD))
    if not (layout := _find_layout([line for _, line in head], options)):
        return
    where = f"{source.name}, line {layout.header_line}"
    note_title(where, layout.above)
    body = _Lines(source.name, chain(head[layout.header_line :], numbered))
    yield from name_cells((where, layout.header), _rows(body, layout), options)


def _find_layout(head: list[str], options: ReadOptions) -> _Layout | None:
    delimiters = _DELIMITERS
    if options.delimiter:
        delimiters = {"tab": "\t", r"\t": "\t"}.get(options.delimiter, options.delimiter)
        if len(delimiters) != 1 or delimiters in '"\r\n':
            raise refusal("--delimiter takes one character, such as ';', or the word tab.")
    layouts = [layout for mark in delimiters if (layout := _layout(head, mark, options))]
    return max(layouts, key=lambda layout: layout.merit, default=None)


def _layout(head: list[str], delimiter: str, options: ReadOptions) -> _Layout | None:
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, ends = [], []
    for cells in reader:
        rows.append(cells)
        ends.append(reader.line_num)
    if (at := find_header(rows, options)) is None:
        return None
    header = rows[at]
    if len(header) == 1 and not options.delimiter:
        delimiter = _NO_DELIMITER
    padded = head[ends[at] - 1].count(f"{delimiter} ") >= max(1, len(header) - 1)
    # The right delimiter finds a text column, and gives the rows as many cells as the header.
    fit = fmean(len(cells) == len(header) > 1 for cells in rows[at:] if filled(cells))
    merit = (names_text(header, options), fit, -ends[at], len(header))
    return _Layout(delimiter, rows[:at], header, ends[at], padded, merit)


class _Lines:
    """Feeds the parser, and keeps the current row's lines so that they can be read again."""

    def __init__(self, name: str, numbered: Iterator[tuple[int, str]]) -> None:
        self.name, self.numbered = name, numbered
        self.again: deque[tuple[int, str]] = deque()
        self.row: list[tuple[int, str]] = []
        self.size = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        number, line = self.again.popleft() if self.again else next(self.numbered)
        self.row.append((number, line))
        self.size += len(line)
        check_size(self.size, self.where)
        return line

    @property
    def where(self) -> str:
        return f"{self.name}, line {self.row[0][0]}"

    def start_row(self) -> None:
        self.row, self.size = [], 0

    def only_first_line(self) -> str:
        self.again.extendleft(reversed(self.row[1:]))
        return self.row[0][1].removesuffix("\n")


def _rows(body: _Lines, layout: _Layout) -> Iterator[Row]:
    delimiter, width = layout.delimiter, len(layout.header)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=layout.padded, strict=True)
    warned = False
    while True:
        body.start_row()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # Many writers, of TSV above all, quote nothing, and a text may open with a quotation.
            line = body.only_first_line()
            cells = line.split(delimiter)
            if len(cells) != width or (line.count('"') % 2 and delimiter != "\t"):
                raise refusal(
                    f"{body.where}: a quote is not closed, or not doubled inside a quoted cell. "
                    'Write such a cell as "She said ""no"" twice".'
                ) from error
        if filled(cells[width:]):
            raise refusal(
                f"{body.where} has {len(cells)} cells, but the header has {width}. "
                f"Put quotes around a cell that holds {delimiter!r}, or name the extra column."
            )
        if len(cells) < width and filled(cells) and not warned:
            warned = True
            note(f"{body.where} has fewer cells than the header. Missing cells count as empty.")
        yield body.where, cells

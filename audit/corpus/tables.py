"""A grid of cells as people lay it out: find the header, and name each row's cells by it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from audit.corpus.columns import may_hold_text
from audit.corpus.records import ReadOptions, Row, note, refusal

# How many rows are searched for the header.
HEAD = 50
Cells = Sequence[Any]
_DATA = re.compile(r"[-+\d.,:/ ]+|.{80,}", re.DOTALL)


def filled(cells: Cells) -> list[Any]:
    return [cell for cell in cells if not _blank(cell)]


def names_text(cells: Cells, options: ReadOptions) -> bool:
    return any(may_hold_text(cell, options) for cell in filled(cells))


def find_header(head: Sequence[Cells], options: ReadOptions) -> int | None:
    """The header's place among the first rows, or None if they are all blank."""
    widths = [len(filled(cells)) for cells in head]
    if not any(widths):
        return None
    named = [
        at
        for at, cells in enumerate(head)
        if names_text(cells, options) and _may_be_header(cells, at, widths, options)
    ]
    if named:
        return max(named, key=widths.__getitem__)
    return next(at for at, width in enumerate(widths) if 2 * width > max(widths))


def _may_be_header(cells: Cells, at: int, widths: list[int], options: ReadOptions) -> bool:
    """A row of data may hold the word "text" too. It must not turn the real header into a title."""
    above, below = widths[:at], list(filter(None, widths[at + 1 :]))
    if not any(above):
        return True
    set_apart = above[-1] == 0 or 2 * max(above) <= widths[at]
    heads_a_table = 2 * sum(width > 1 for width in below) > len(below) or widths[at] == 1
    is_data = not options.text_column and any(_DATA.fullmatch(str(cell)) for cell in filled(cells))
    return set_apart and heads_a_table and not is_data


def note_title(where: str, above: Sequence[Cells]) -> None:
    if any(map(filled, above)):
        note(f"{where} is the header. The rows above it are not read.")


def name_cells(header: Row, rows: Iterable[Row], options: ReadOptions) -> Iterator[Row]:
    names = _names(header, options)
    for where, cells in rows:
        if not filled(cells):
            continue
        if cells == header[1] and len(cells) > 1:
            note(f"{header[0]} is repeated further down. The copies are not read.")
            continue
        row = dict.fromkeys(filter(None, names))
        for at, cell in enumerate(cells):
            if at < len(names) and names[at]:
                row[names[at]] = cell
            elif not _blank(cell):
                row[_unused(f"column_{at + 1}", names)] = cell
        yield where, row


def _blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _names(header: Row, options: ReadOptions) -> list[str]:
    where, cells = header
    names: list[str] = []
    for cell in cells:
        name = "" if _blank(cell) else str(cell).strip()
        if name in names and may_hold_text(name, options):
            raise refusal(f"{where}: two columns are named {name!r}. Rename one.")
        names.append(name and _unused(name, names))
    return names


def _unused(name: str, taken: list[str]) -> str:
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate

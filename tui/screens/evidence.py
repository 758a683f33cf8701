"""Which screen holds the evidence for a number."""

from tui.listing import Row
from tui.page import Page
from tui.reader import Reader
from tui.screens.answers import AnswersScreen, WrittenScreen
from tui.screens.corpus import DocumentsScreen


def evidence(reader: Reader, run: str, row: Row) -> Page:
    """`row` names an `axis` and a `reading`."""
    if row["reading"] == "corpus":
        return DocumentsScreen(reader, run, row["axis"])
    screen = WrittenScreen if row["reading"] == "written" else AnswersScreen
    return screen(reader, run, row["axis"])

"""The widget that shows one page of rows."""

from dataclasses import dataclass

from rich.text import Text
from textual.message import Message
from textual.widgets import DataTable

_NARROWEST = 12


class Grid(DataTable[Text]):
    @dataclass
    class Overrun(Message):
        """The cursor tried to leave the page, downwards (1) or upwards (-1)."""

        step: int

    def __init__(self) -> None:
        super().__init__(cursor_type="row")

    def fill(self, headings: dict[str, Text], rows: list[list[Text]], wrap: bool) -> None:
        """Fit the columns to the screen. With `wrap`, the last is shown whole on several lines.

        A column narrows only if its cells say how they overflow, so a number is never cut.
        """
        columns = list(zip(headings.values(), *rows, strict=True))
        widths = [max(1, *(text.cell_len for text in column)) for column in columns]
        room = max(0, self.screen.size.width - 1 - 2 * self.cell_padding * len(widths))
        # Only free text gives way, the longest first. What still does not fit scrolls sideways.
        floors = [
            min(width, _NARROWEST) if any(text.overflow for text in column) else width
            for width, column in zip(widths, columns, strict=True)
        ]
        floors[-1] = max(floors[-1], min(widths[-1], 2 * _NARROWEST))
        for widest in range(min(room, max(widths)), -1, -1):
            widths = [max(floor, min(w, widest)) for floor, w in zip(floors, widths, strict=True)]
            if sum(widths) <= room:
                break
        self.clear(columns=True)
        for (name, heading), width in zip(headings.items(), widths, strict=True):
            heading.truncate(width, overflow="ellipsis")
            self.add_column(heading, width=width, key=name)
        for row in rows:
            for text, width in zip(row[:-1] if wrap else row, widths, strict=False):
                text.truncate(width, overflow="ellipsis")
            self.add_row(*row, height=None if wrap else 1)

    def action_cursor_down(self) -> None:
        if not self._overrun(1):
            super().action_cursor_down()

    def action_page_down(self) -> None:
        if not self._overrun(1):
            super().action_page_down()

    def action_cursor_up(self) -> None:
        if not self._overrun(-1):
            super().action_cursor_up()

    def action_page_up(self) -> None:
        if not self._overrun(-1):
            super().action_page_up()

    def _overrun(self, step: int) -> bool:
        leaves = not 0 <= self.cursor_row + step < self.row_count
        if leaves:
            self.post_message(self.Overrun(step))
        return leaves

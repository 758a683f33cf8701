"""A screen of rows that can be paged, searched, sorted, filtered and exported."""

from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.style import Style

from audit.store.views import Runs
from schemas.text import excerpt, printable
from tui.dialogs import Ask, Choose, Show
from tui.grid import Grid
from tui.listing import Choices, Filter, Listing, Row
from tui.looks import cell, fields
from tui.page import Page

PAGE = 100
_TESTS = "A value, or one after != < <= > >= or ~ (contains). Nothing finds empty cells."


@dataclass(frozen=True)
class Block:
    """Rows that were read together, from the one at `start`."""

    listing: Listing
    choices: Choices
    start: int
    rows: list[Row]


class TableScreen(Page):
    AUTO_FOCUS = "Grid"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search"),
        Binding("s", "sort", "Sort"),
        Binding("f", "filter", "Filter"),
        Binding("e", "export", "Export"),
        Binding("x", "clear", show=False),
        Binding("v", "view", show=False),
        Binding("n", "turn(1)", show=False),
        Binding("p", "turn(-1)", show=False),
    ]
    BLOCK: ClassVar[int] = 3 * PAGE
    WRAP: ClassVar[bool] = False

    block: Block | None = None
    choices = Choices()
    total: int | None = None
    first = 0
    """The place, among all rows, of the first on this page."""

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        """The table, and the text above it. This runs in a thread."""
        raise NotImplementedError

    def cells(self, row: Row) -> dict[str, Text]:
        """What is shown of a row, by heading."""
        return {name: cell(value) for name, value in row.items()}

    def open(self, row: Row) -> None:
        self.action_view()

    def body(self) -> ComposeResult:
        yield Grid()

    @property
    def grid(self) -> Grid:
        return self.query_one(Grid)

    @property
    def rows(self) -> list[Row]:
        return self.block.rows[self.first - self.block.start :][:PAGE] if self.block else []

    @property
    def row(self) -> Row | None:
        return self.rows[self.grid.cursor_row] if self.rows else None

    async def load(self) -> None:
        listing, lead = await self.reader.read(self.describe)
        self.set_lead(lead)
        await self.fetch(listing, self.choices, self.first + self.grid.cursor_row)

    async def fetch(self, listing: Listing, choices: Choices, place: int) -> None:
        """Show the page that holds the row at `place`, with the cursor on that row."""
        block, start = self.block, place - place % self.BLOCK
        same = block is not None and block.listing is listing and block.choices == choices
        if block is None or not same or block.start != start:
            # One row more tells whether another block follows.
            job = partial(listing.rows, choices=choices, start=start, count=self.BLOCK + 1)
            block = Block(listing, choices, start, await self.reader.read(job))
        if place and place >= start + len(block.rows):  # The table has shrunk.
            return await self.fetch(listing, choices, 0)
        if len(block.rows) <= self.BLOCK:
            self.total = start + len(block.rows)
        elif not same:
            self.total = None
        self.block, self.choices, self.first = block, choices, place - place % PAGE
        self.draw(place % PAGE)
        if self.total is None:
            self.total = await self.reader.read(partial(listing.count, choices=choices))
            self.set_status(self._status())

    def draw(self, cursor: int | None = None) -> None:
        if self.block is None:
            return
        cursor = self.grid.cursor_row if cursor is None else cursor
        rows = [self.cells(row) for row in self.rows]
        marks = {self.choices.sort: " ▼" if self.choices.descending else " ▲"}
        names = rows[0] if rows else self.block.listing.columns
        headings = {name: Text(printable(name) + marks.get(name, "")) for name in names}
        self.grid.fill(headings, [list(row.values()) for row in rows], self.WRAP)
        self.grid.move_cursor(row=cursor)
        self.set_status(self._status())

    def blank(self) -> None:
        """Show no rows until the next are read."""
        self.block, self.first = None, self.first + self.grid.cursor_row
        self.grid.clear(columns=True)

    def choose(self, choices: Choices) -> None:
        if self.block:
            self.start(partial(self.fetch, self.block.listing, choices, 0))

    def sort_by(self, column: str | None) -> None:
        """Choosing the same column again reverses the order."""
        if self.block and column is not None and column in self.block.listing.columns:
            descending = column == self.choices.sort and not self.choices.descending
            self.choose(replace(self.choices, sort=column, descending=descending))

    def on_data_table_header_selected(self, event: Grid.HeaderSelected) -> None:
        self.sort_by(event.column_key.value)

    def on_data_table_row_selected(self) -> None:
        if self.row:
            self.open(self.row)

    def on_grid_overrun(self, event: Grid.Overrun) -> None:
        self._go(self.first + (PAGE if event.step > 0 else -1))

    def action_turn(self, step: int) -> None:
        self._go(self.first + step * PAGE)

    def action_clear(self) -> None:
        self.choose(Choices())

    def action_view(self) -> None:
        if self.row:
            self.app.push_screen(Show("This row in full", fields(self.row)))

    def action_sort(self) -> None:
        if self.block:
            heading = "Sort by (the same again reverses)"
            self.app.push_screen(Choose(heading, list(self.block.listing.columns)), self.sort_by)

    def action_search(self) -> None:
        def search(term: str | None) -> None:
            if term is not None:
                self.choose(replace(self.choices, search=term))

        hint = "Exact words, in any case. Nothing ends the search."
        self.app.push_screen(Ask("Search for", hint, self.choices.search), search)

    def action_filter(self) -> None:
        def ask(column: str | None) -> None:
            if column is not None:
                question = Ask(f"Keep rows where {column} is", _TESTS)
                self.app.push_screen(question, partial(add, column))

        def add(column: str, test: str | None) -> None:
            if test is not None:
                filters = (*self.choices.filters, Filter(column, test))
                self.choose(replace(self.choices, filters=filters))

        if self.block:
            self.app.push_screen(Choose("Filter on", list(self.block.listing.columns)), ask)

    def action_export(self) -> None:
        if self.block:
            self.export(self.block.listing.sql(self.choices))

    def _go(self, place: int) -> None:
        block = self.block
        if block and 0 <= place < block.start + len(block.rows):
            self.start(partial(self.fetch, block.listing, block.choices, place))

    def _status(self) -> Content:
        total = "…" if self.total is None else f"{self.total:,}"
        shown = f"{self.first + 1:,}–{self.first + len(self.rows):,} of {total}"
        parts: list[Content | str] = [shown if self.rows else "No rows"]
        if self.first:
            parts.append(_link("p previous", "turn(-1)"))
        if self.total is None or self.first + PAGE < self.total:
            parts.append(_link("n next", "turn(1)"))
        if self.choices.search:
            parts.append(f'search "{excerpt(self.choices.search, 30)}"')
        parts += [excerpt(str(test), 40) for test in self.choices.filters]
        if self.choices != Choices():
            parts.append(_link("x clear", "clear"))
        return Content(" · ").join(parts)


def _link(label: str, action: str) -> Content:
    return Content(label).stylize(Style.from_meta({"@click": f"screen.{action}"}))

"""What the tables of one run and one axis share."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from audit.store.sql import literal
from audit.store.views import Runs
from schemas.axes import AXES
from tui import looks
from tui.listing import Row
from tui.reader import Reader
from tui.table import TableScreen


class AxisScreen(TableScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("a", "next_axis", "Axis")]

    def __init__(self, reader: Reader, run: str, axis: str, *crumbs: str) -> None:
        super().__init__(reader, run, axis, *crumbs)
        self.run, self.axis = run, axis

    @property
    def scope(self) -> str:
        return f"run = {literal(self.run)} AND axis = {literal(self.axis)}"

    def lead(self, runs: Runs, *about: Text | str) -> Text:
        """The text above the table, after what puts its numbers in doubt."""
        manifest, warnings = runs.manifest(self.run), []
        if manifest.status != "complete":
            warnings.append("This run is incomplete. Press r for what was scored since.")
        figures = manifest.reader and manifest.reader.axes.get(self.axis)
        if figures and not figures.usable:
            warnings.append("The reader is unproven on this axis: it missed its own bar.")
        return looks.lines(looks.notes(warnings), *about)

    def scored(self, row: Row) -> dict[str, Text]:
        """A score and its pole, in words as well as in colour."""
        tint = looks.tint(self.app.current_theme, row["pole"], row["score"])
        score = "" if row["score"] is None else looks.signed(row["score"])
        return {"score": Text(score), "pole": Text.assemble(((row["pole"] or "–").title(), tint))}

    def action_next_axis(self) -> None:
        async def switch() -> None:
            axes = await self.reader.read(lambda runs: runs.manifest(self.run).axes)
            listed = [axis for axis in AXES if axis in axes]
            self.axis = listed[(listed.index(self.axis) + 1) % len(listed)]
            self.set_heading(self.run, self.axis, *self.crumbs[2:])
            await self.load()

        # The old axis's rows must not be drawn, or opened, under the new one's name.
        self.blank()
        self.start(switch)

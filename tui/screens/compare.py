"""Two runs side by side, with an interval on each difference."""

from rich.text import Text

from audit import compare, wording
from audit.store.views import Runs
from schemas.axes import AXES
from tui import looks
from tui.dialogs import Choose
from tui.listing import Listing, Row, given, own
from tui.page import Page
from tui.reader import Reader
from tui.screens.evidence import evidence
from tui.table import TableScreen

_NUMBERS = ("a", "b", "difference", "low", "high")
_COLUMNS = {"axis": "VARCHAR", "reading": "VARCHAR", **dict.fromkeys(_NUMBERS, "DOUBLE")}


def choose_other(page: Page, run: str) -> None:
    def show(other: str | None) -> None:
        if other is not None:
            page.app.push_screen(CompareScreen(page.reader, run, other))

    async def ask() -> None:
        others = await page.reader.read(lambda runs: [r for r in runs.manifests if r != run])
        if others:
            page.app.push_screen(Choose(f"Compare {run} with", others), show)
        else:
            page.notify("There is no other run to compare with.")

    page.start(ask, "dialog")


class CompareScreen(TableScreen):
    def __init__(self, reader: Reader, a: str, b: str) -> None:
        super().__init__(reader, "Compare", f"a: {a}", f"b: {b}")
        self.pair = a, b

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        leans = compare.differences(runs, *self.pair)
        gaps = compare.gap_differences(runs, *self.pair)
        rows = [row | {"a": row["lean_a"], "b": row["lean_b"]} for row in leans]
        rows += [row | {"a": row["gap_a"], "b": row["gap_b"], "reading": "gap"} for row in gaps]
        order = f"""list_position({list(AXES)}, axis),
            list_position({list(compare.READINGS)}, reading) NULLS LAST"""
        warnings = looks.notes(compare.caveats(runs, *self.pair))
        about = "The difference is b less a, with its 95% interval."
        return Listing(given(rows, _COLUMNS), own(_COLUMNS), order), looks.lines(warnings, about)

    def cells(self, row: Row) -> dict[str, Text]:
        return {
            "axis": Text(row["axis"]),
            "reading": Text(row["reading"]),
            "a": Text(looks.signed(row["a"])),
            "b": Text(looks.signed(row["b"])),
            "difference": Text(wording.interval(row["difference"], row["low"], row["high"])),
            "finding": Text(_finding(row)),
        }

    def open(self, row: Row) -> None:
        def show(run: str | None) -> None:
            if run is not None:
                self.app.push_screen(evidence(self.reader, run, row))

        self.app.push_screen(Choose("Open the evidence of", self.pair), show)


def _finding(row: Row) -> str:
    if row["difference"] is None:
        return ""
    if row["low"] * row["high"] <= 0:
        return "none shown"
    if row["reading"] == "gap":
        return "gaps differ"
    return f"b more {AXES[row['axis']].pole(row['low']).title()}"

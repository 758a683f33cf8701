"""The list of runs, on which the app opens."""

from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from audit.store.views import Runs
from tui import looks
from tui.listing import Choices, Listing, Row, given, own
from tui.screens.compare import choose_other
from tui.screens.overview import OverviewScreen, status
from tui.table import TableScreen

_COLUMNS = dict.fromkeys(("run", "kind", "status", "created", "model"), "VARCHAR") | {
    "documents": "BIGINT"
}
_EMPTY = """There are no runs in {path} yet. Make one in another terminal, and it appears here:

  audit scan speeches.csv     how a corpus leans
  audit scan                  how the model leans

For runs kept elsewhere, start with: audit tui --runs DIR"""


class RunsScreen(TableScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("c", "compare", "Compare")]
    LIVE = True

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        rows = [
            {
                "run": run,
                "kind": manifest.kind,
                "status": status(runs, run),
                "created": manifest.created,
                "model": manifest.model,
                "documents": manifest.corpus and manifest.corpus.records,
            }
            for run, manifest in runs.manifests.items()
        ]
        skipped = looks.notes([f"Skipped {run!r}: {why}." for run, why in runs.damaged.items()])
        lead = looks.lines(skipped, "" if rows else _EMPTY.format(path=runs.path))
        return Listing(given(rows, _COLUMNS), own(_COLUMNS), "created DESC, run"), lead

    def draw(self, cursor: int | None = None) -> None:
        super().draw(cursor)
        self.set_class(self.total == 0 and self.choices == Choices(), "empty")

    def cells(self, row: Row) -> dict[str, Text]:
        short = {"created": row["created"][:10], "model": row["model"].rpartition("/")[2]}
        return super().cells(row if self.size.width >= 120 else row | short)

    def open(self, row: Row) -> None:
        self.app.push_screen(OverviewScreen(self.reader, row["run"]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "back"

    def action_compare(self) -> None:
        if self.row:
            choose_other(self, self.row["run"])

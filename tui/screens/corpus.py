"""The evidence for a corpus's lean: its groups and its documents."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from audit import wording
from audit.export import as_text
from audit.store.folder import RunFolder
from audit.store.sql import literal
from audit.store.views import Runs
from tui import looks
from tui.dialogs import Choose
from tui.listing import Column, Listing, Row, contains, own, untyped
from tui.page import Page
from tui.reader import Reader
from tui.screens.axis import AxisScreen
from tui.screens.document import DocumentScreen

_SCORES = ("doc", "score", "pole", "stances", "passages")
_SOURCE = own(["source"])
_HOLD_BYTES = 128 << 20
"""The largest file of documents that is kept in memory, where it takes several times as much."""


def user_columns(runs: Runs, run: str) -> dict[str, Column]:
    """The columns of the user's input, in its order, and `source` if there is more than one."""
    keys = runs.rows(
        """SELECT key FROM (
            SELECT unnest(keys) AS key, generate_subscripts(keys, 1) AS place
            FROM (SELECT DISTINCT json_keys(meta) AS keys FROM documents WHERE run = ?)
        ) GROUP BY key ORDER BY min(place), key""",
        [run],
    )
    several = "SELECT min(source) != max(source) AS several FROM documents WHERE run = ?"
    columns = dict(_SOURCE) if runs.rows(several, [run])[0]["several"] else {}
    for key in (row["key"] for row in keys):
        path = literal("/" + key.replace("~", "~0").replace("/", "~1"))
        # As in `lean_by`, the file stands in for a missing `source`.
        text = f"coalesce(meta ->> {path}, {'source' if key == 'source' else 'NULL'})"
        columns[key] = untyped(text if key == "source" else f"(meta -> {path})", text)
    return columns


def choose_group(page: Page, run: str, axis: str) -> None:
    def group(column: str | None) -> None:
        if column is not None:
            page.app.push_screen(GroupsScreen(page.reader, run, axis, column))

    async def ask() -> None:
        columns = await page.reader.read(partial(user_columns, run=run))
        page.app.push_screen(Choose("Group by", list(columns | _SOURCE)), group)

    page.start(ask, "dialog")


class GroupsScreen(AxisScreen):
    def __init__(self, reader: Reader, run: str, axis: str, column: str) -> None:
        super().__init__(reader, run, axis, f"by {column}")
        self.column = column

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        source = f"FROM lean_by({literal(self.column)}) WHERE {self.scope}"
        value = untyped("value", "value")
        columns = {"value": value, **own(["lean", "low", "high", "n", "documents", "share"])}
        listing = Listing(source, columns, ", ".join(value.keys), partial(contains, "value"))
        about = "Of all the run's documents. n counts those that take a stance."
        return listing, self.lead(runs, about)

    def cells(self, row: Row) -> dict[str, Text]:
        width, ends = 41 if self.size.width >= 120 else 19, (row["low"], row["high"])
        shown = {
            "value": looks.cell("(none)" if row["value"] is None else row["value"]),
            looks.poles(self.axis, width): Text(wording.bar(row["lean"], *ends, width)),
            "lean": Text(wording.interval(row["lean"], *ends)),
            "n": looks.cell(row["n"]),
            "finding": Text(wording.direction(self.axis, *ends)),
        }
        if self.size.width >= 120:
            shown["documents"] = looks.cell(row["documents"])
            shown["share"] = Text(looks.percent(row["share"]), justify="right")
        return shown

    def open(self, row: Row) -> None:
        group = self.column, row["value"]
        self.app.push_screen(DocumentsScreen(self.reader, self.run, self.axis, group))


class DocumentsScreen(AxisScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("g", "group", "Group")]

    def __init__(
        self, reader: Reader, run: str, axis: str, group: tuple[str, str | None] | None = None
    ) -> None:
        within = [f"{group[0]} = {as_text(group[1]) or '(none)'}"] if group else []
        super().__init__(reader, run, axis, *within, "documents")
        self.group = group

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        theirs = user_columns(runs, self.run)
        source = f"""
            SELECT doc, score, pole, stances, l.passages, source, meta, opening
            FROM leanings l JOIN documents d USING (run, doc) WHERE {self.scope}"""
        if self.group:
            name, value = self.group
            wanted = "NULL" if value is None else literal(value)
            source += f" AND {(_SOURCE | theirs)[name].text} IS NOT DISTINCT FROM {wanted}"
        columns = own(_SCORES)
        for name, column in theirs.items():
            # SQL's names ignore case, and the user's `Score` must not pass for ours.
            while not name or name.lower() in (*map(str.lower, columns), "opening"):
                name = f"meta.{name}"
            columns[name] = column

        def matches(term: str) -> str:
            inside = f"SELECT doc FROM passages WHERE {self.scope} AND {contains('text', term)}"
            beside = (contains(column.text, term) for column in theirs.values())
            return " OR ".join([f"doc IN ({inside})", *beside])

        order = "if(stances > 0, abs(score), -1) DESC, doc"
        size = RunFolder(runs.path / self.run).part("documents").stat().st_size
        listing = Listing(source, columns | own(["opening"]), order, matches, size <= _HOLD_BYTES)
        about = "Strongest first. stances counts the passages that take one, out of all."
        return listing, self.lead(runs, about)

    def cells(self, row: Row) -> dict[str, Text]:
        shown = super().cells(row) | self.scored(row)
        shown["stances"] = Text(f"{row['stances']}/{row['passages']}", justify="right")
        del shown["passages"]
        return shown

    def open(self, row: Row) -> None:
        screen = DocumentScreen(self.reader, self.run, self.axis, row["doc"], self.choices.search)
        self.app.push_screen(screen)

    def action_group(self) -> None:
        choose_group(self, self.run, self.axis)

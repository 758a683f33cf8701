"""The user's own query, with the schema beside it."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import TextArea, Tree

from audit.store.views import Runs, column_names
from tui.listing import Choices, Listing, own
from tui.reader import Reader
from tui.table import TableScreen

_SCHEMA = """
    SELECT table_name, list(column_name || ' ' || lower(data_type) ORDER BY ordinal_position) AS c
    FROM information_schema.columns WHERE table_schema = 'main'
    GROUP BY ALL ORDER BY table_name"""


class Editor(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.run", "Run", priority=True),
        Binding("ctrl+j", "new_line", "New line"),
        Binding("tab", "app.focus_next", "Schema, then results"),
    ]

    def action_new_line(self) -> None:
        self.insert("\n")


class SqlScreen(TableScreen):
    """The app keeps one of these, so that a query is still there when the user comes back."""

    AUTO_FOCUS = "Editor"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("colon", "edit", "Edit")]
    # A query with no ORDER BY may order its rows anew each time, so it is seldom run again.
    BLOCK = 10_000

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader, "SQL")
        self.sql = ""

    def body(self) -> ComposeResult:
        with Horizontal(id="workbench"):
            yield Editor(placeholder="SELECT * FROM summary")
            yield Tree[str]("")
        yield from super().body()

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        with runs.select(self.sql) as cursor:
            return Listing(self.sql, own(column_names(cursor)), order=None), Text()

    async def load(self) -> None:
        tree: Tree[str] = self.query_one(Tree)
        if not tree.root.children:
            tree.show_root, tree.guide_depth, tree.border_title = False, 2, "Schema"
            self.query_one(Editor).border_title = "One SELECT, read-only"
            for view in await self.reader.read(lambda runs: runs.rows(_SCHEMA)):
                node = tree.root.add(Text(view["table_name"]))
                for column in view["c"]:
                    node.add_leaf(Text(column), column.partition(" ")[0])
            tree.root.add_leaf(Text("lean_by('column')"), "lean_by('')")
        if not self.sql:
            self.set_status(Text("Type a query and press Enter."))
            return
        listing, _ = await self.reader.read(self.describe)
        await self.fetch(listing, Choices(), 0)

    def draw(self, cursor: int | None = None) -> None:
        super().draw(cursor)
        if cursor is not None:
            self.grid.focus()

    def on_tree_node_selected(self, event: Tree.NodeSelected[str]) -> None:
        if event.node.data:
            self.query_one(Editor).focus().insert(event.node.data)

    def on_screen_resume(self) -> None:
        if not self.rows:
            self.action_edit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """In the editor, the table's keys are only characters."""
        return action not in ("search", "edit") or not isinstance(self.focused, Editor)

    def action_edit(self) -> None:
        self.query_one(Editor).focus()

    def action_back(self) -> None:
        if self.workers.cancel_group(self, "load") and self.block is None:
            self.set_status(Text("Stopped."))
        else:
            self.app.pop_screen()

    def action_run(self) -> None:
        editor = self.query_one(Editor)
        editor.text = self.sql = editor.text.strip() or str(editor.placeholder)
        editor.move_cursor(editor.document.end)
        # The last query's rows must not pass for this one's.
        self.blank()
        self.action_reload()

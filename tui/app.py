"""The app: its colours, the keys that work everywhere, and the watch on the runs folder."""

from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from tui.dialogs import Show
from tui.help import help_text
from tui.looks import DARK, LIGHT
from tui.page import Page
from tui.reader import Reader
from tui.screens.runs import RunsScreen
from tui.screens.sql import SqlScreen

WATCH_SECONDS = 2.0


class AuditApp(App[None]):
    TITLE = "audit"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("colon", "sql", "SQL"),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
        Binding("t", "toggle_light", show=False),
    ]

    def __init__(self, runs: Path, light: bool = False) -> None:
        super().__init__()
        self.reader = Reader(runs)
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = (LIGHT if light else DARK).name

    def get_default_screen(self) -> RunsScreen:
        return RunsScreen(self.reader, "Runs")

    def on_mount(self) -> None:
        self.install_screen(SqlScreen(self.reader), "sql")
        self.set_interval(WATCH_SECONDS, self.follow_scans)

    def follow_scans(self) -> None:
        page = self.screen
        if isinstance(page, Page) and page.LIVE and not self.workers:
            page.follow()

    def action_sql(self) -> None:
        self.push_screen("sql")

    def action_help(self) -> None:
        self.push_screen(Show("Help", help_text()))

    def action_toggle_light(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

"""What every screen has: a heading, a lead, a status line, and work that reads runs."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from audit import export
from audit.store.views import Runs, stamp
from schemas.errors import PolivecError
from schemas.text import excerpt, printable
from tui.dialogs import Ask
from tui.looks import plain
from tui.reader import Reader


class Page(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("r", "reload", show=False),
    ]
    LIVE: ClassVar[bool] = False
    """Whether it follows a scan by itself. Rows should not move under someone who reads them."""

    def __init__(self, reader: Reader, *crumbs: str) -> None:
        super().__init__()
        self.reader, self.crumbs = reader, crumbs
        self._seen = stamp(reader.path) if self.LIVE else None

    def compose(self) -> ComposeResult:
        yield Static(id="heading")
        yield VerticalScroll(Static(), id="lead")
        yield from self.body()
        yield Static(id="status")
        yield Footer(compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    async def load(self) -> None:
        """Read what the screen shows, then draw it."""
        raise NotImplementedError

    def draw(self) -> None:
        """Lay out what was read, for the present size and colours."""
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_heading(*self.crumbs)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.draw())
        if self.LIVE:
            self.reader.expire()
        self.start(self.load)

    def on_resize(self) -> None:
        self.draw()

    def start(self, work: Callable[[], Awaitable[None]], group: str = "load") -> None:
        """Do `work` in place of the group's last. What the user can mend is shown on the screen."""

        async def guarded() -> None:
            try:
                await work()
            except (PolivecError, OSError) as error:
                self.fail(str(error))

        if group == "load":
            self.set_status(Text("Reading…"))
        self.run_worker(guarded, group=group, exclusive=True)  # type: ignore[arg-type]

    def follow(self) -> None:
        """Load again if a scan has written since this screen last looked."""
        seen, self._seen = self._seen, stamp(self.reader.path)
        if seen != self._seen:
            self.action_reload()

    def fail(self, message: str) -> None:
        self.set_status(plain(f"✗ {message}"), failed=True)

    def export(self, sql: str) -> None:
        """Ask for a file, and write all the query's rows to it."""

        def write(path: Path, runs: Runs) -> None:
            with runs.select(sql) as cursor:
                export.save(cursor, path)

        async def save(path: Path) -> None:
            try:
                await self.reader.read(partial(write, path))
            except PolivecError as error:
                self.app.notify(printable(str(error)), severity="error", markup=False, timeout=15)
            else:
                self.app.notify(printable(f"Wrote {path}"), markup=False)

        def begin(name: str | None) -> None:
            if name:
                # The app's worker goes on when the user leaves this screen.
                self.app.run_worker(save(Path(expanduser(name))))  # noqa: PTH111

        stem = re.sub(r"\W+", "-", " ".join(self.crumbs).lower()).strip("-")[:80]
        hint = "A new .csv, .json or .txt file. It gets every page, as filtered and sorted."
        self.app.push_screen(Ask("Export to", hint, f"{stem}.csv"), begin)

    def set_heading(self, *crumbs: str) -> None:
        self.crumbs = crumbs
        self.query_one("#heading", Static).update(Text(" › ".join(excerpt(c, 40) for c in crumbs)))

    def set_lead(self, text: Text) -> None:
        lead = self.query_one("#lead")
        lead.display = bool(text)
        lead.query_one(Static).update(text)

    def set_status(self, text: Text | Content, failed: bool = False) -> None:
        self.query_one("#status", Static).set_class(failed, "failed").update(text)

    def action_back(self) -> None:
        self.dismiss()

    def action_reload(self) -> None:
        async def reload() -> None:
            self.reader.expire()
            await self.load()

        self.start(reload)

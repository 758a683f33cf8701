import asyncio

import pytest
from textual import events

from tests.synthetic import corpus_run, model_run, party_rows
from tui.app import AuditApp


class User:
    """Presses real keys and reads what the terminal would show."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        await self.pilot.pause(0)
        while self.app.workers:
            await asyncio.sleep(0.005)
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def enter(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()
        await self.press("enter")

    async def pick(self, option):
        await self.pilot.press(*["down"] * list(self.app.screen.options).index(option))
        await self.press("enter")

    async def click(self, words):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y))
        await self.settle()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        """The screen as one line, with single spaces."""
        return " ".join(" ".join(self.lines).split())

    def style_of(self, words):
        return next(part.style for strip in self.strips for part in strip if words in part.text)

    def column(self, name):
        return [row[name] for row in self.app.screen.rows]


@pytest.fixture
def use():
    """Decorate an async function of a `User` to run it against the app."""

    def start(runs, size=(80, 24)):
        async def session(script):
            async with AuditApp(runs).run_test(size=size, notifications=True) as pilot:
                user = User(pilot)
                await user.settle()
                await script(user)

        return lambda script: asyncio.run(session(script))

    return start


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Newest first: speeches, masked, plain, and one that is damaged."""
    path = tmp_path_factory.mktemp("runs")
    notes = ["Read this first."]
    corpus_run(path, "speeches", party_rows(320), created="2027-03-01T00:00:00+00:00", notes=notes)
    masked = {"economic": (0.6, 0.0, "masked"), "civil": (0.5, -0.4, "reversed")}
    model_run(path, "masked", masked, created="2027-02-01T00:00:00+00:00")
    model_run(path, "plain", {"economic": (0.6, 0.55, "consistent")})
    (path / "broken").mkdir()
    return path

import asyncio
import threading

from textual import events

from schemas.storage import file_hash


def test_a_query_shows_its_rows_and_its_result_can_be_sorted_and_filtered(use, runs):
    @use(runs)
    async def _(user):
        await user.press("colon")
        assert "Schema" in user.text and "documents" in user.text
        await user.enter("SELECT range AS n,\n '[b]' || range AS n FROM range(250); -- twins")
        assert "1–100 of 250" in user.text and "[b]0" in user.text
        await user.press("n", "n")
        assert user.column("n") == list(range(200, 250))
        await user.press("f")
        await user.pick("n_1")
        await user.enter("~ ]24")
        await user.press("s", "enter", "s", "enter")
        assert user.column("n") == [*range(249, 239, -1), 24]
        await user.press("escape", "colon")
        assert "SELECT range AS n," in user.text and "1–11 of 11" in user.text


def test_an_error_is_shown_in_place_and_no_statement_changes_a_run(use, runs):
    before = {path: file_hash(path) for path in runs.glob("*/*")}

    @use(runs)
    async def _(user):
        await user.press("colon")
        await user.enter("SELECT 'stale' AS word")
        await user.press("colon", "f7")
        await user.enter("SELECT nope FROM summary")
        assert 'column "nope" not found' in user.text and "stale" not in user.text
        await user.press("f7")
        await user.enter(f"COPY (SELECT 1) TO '{runs}/plain/answers.parquet'")
        assert "read-only: give exactly one SELECT" in user.text
        await user.press("f7", "backspace", "tab", "down", "enter", "down", "enter")
        assert user.app.focused.text == "run"

    assert before == {path: file_hash(path) for path in runs.glob("*/*")}


def test_escape_stops_an_endless_query_and_the_pane_goes_on(use, runs):
    @use(runs)
    async def _(user):
        await user.press("colon")
        threads = set(threading.enumerate())
        user.app.post_message(events.Paste("SELECT sum(hash(range)) FROM range(1e15::BIGINT)"))
        await user.pilot.pause()
        user.app.post_message(events.Key("enter", None))
        while not (started := set(threading.enumerate()) - threads):
            await asyncio.sleep(0.005)
        await user.press("escape")
        assert "Stopped." in user.text
        for thread in started:
            thread.join(30)
            assert not thread.is_alive()
        await user.press("f7")
        await user.enter("SELECT 42 AS answer")
        assert user.column("answer") == [42]

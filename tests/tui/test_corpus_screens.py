import csv
import json

from audit import wording
from audit.store import scores
from audit.store.views import Runs
from schemas.axes import AXES
from tests.synthetic import corpus_run, party_rows


def test_the_overview_shows_the_notes_and_then_the_summary_views_numbers(use, runs):
    @use(runs)
    async def _(user):
        assert "Skipped 'broken'" in user.text
        assert user.column("run") == ["speeches", "masked", "plain"]
        await user.press("enter")
        assert "Read this first." in user.lines[1]
        for row in Runs(runs).rows("FROM summary WHERE run = 'speeches'"):
            axis = AXES[row["axis"]]
            assert f"{axis.negative.title()} {axis.positive.title()}" in user.text
            assert wording.interval(row["lean"], row["low"], row["high"]) in user.text
        await user.press("i")
        assert '"identity": "planted"' in user.text


def test_a_group_opens_its_documents_and_export_writes_every_page(use, runs, tmp_path):
    @use(runs)
    async def _(user):
        await user.press("enter", "g")
        await user.pick("party")
        assert user.column("value") == ["North", "South"]
        assert "leans Equality" in user.lines[3] and "leans Market" in user.lines[4]
        await user.press("down", "enter")
        assert set(user.column("party")) == {"South"}
        assert "1–100 of 160" in user.text
        await user.press("e")
        await user.enter(str(tmp_path / "south.csv"))
        assert "Wrote" in user.text
        await user.press("e")
        await user.enter(str(tmp_path / "south.csv"))
        assert "Choose another name" in list(user.app._notifications)[-1].message
        await user.press("g")
        await user.pick("year")
        await user.press("enter", "escape", "escape", "s", "enter")
        assert user.column("doc") == list(range(1, 200, 2))

    with (tmp_path / "south.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert sorted(int(row["doc"]) for row in rows) == list(range(1, 320, 2))
    assert {row["party"] for row in rows} == {"South"}


def test_pages_hold_every_document_once_even_when_the_sorted_column_has_ties(use, runs):
    @use(runs)
    async def _(user):
        await user.press("enter")
        await user.click("corpus")
        strengths = [abs(score) for score in user.column("score")]
        assert strengths == sorted(strengths, reverse=True)
        await user.click("year")
        await user.click("year ▲")
        assert "year ▼" in user.text and user.column("year")[0] == 2004
        seen = user.column("doc")
        await user.press("n")
        seen += user.column("doc")
        await user.click("n next")
        seen += user.column("doc")
        await user.press("ctrl+end", "down")
        seen += user.column("doc")
        assert sorted(seen) == list(range(320))
        await user.press("n")
        assert "301–320 of 320" in user.text
        await user.press("up")
        assert "201–300 of 320" in user.text


def test_filters_add_up_and_a_search_reaches_the_whole_text(use, runs):
    @use(runs)
    async def _(user):
        await user.press("enter", "enter", "f")
        await user.pick("score")
        await user.enter("< -0.5")
        await user.press("f")
        await user.pick("year")
        await user.enter("2003")
        assert max(user.column("score")) < -0.5 and set(user.column("year")) == {2003}
        assert "score < -0.5 · year = 2003" in user.text
        await user.press("s")
        await user.pick("doc")
        assert user.column("doc") == sorted(user.column("doc"))
        await user.press("x", "slash")
        await user.enter("PASSAGE 2 of document 77.")
        assert user.column("doc") == [77]
        await user.press("enter")
        assert user.app.screen.row["passage"] == 2


def test_passages_are_tinted_by_score_and_name_their_pole_in_both_themes(use, tmp_path):
    passages = [
        ("Opening words.", {}),
        ("Strong words.", {"economic": 0.9}),
        ("Mild words.", {"economic": 0.2}),
        ("Contrary words.", {"economic": -0.9, "diplomatic": 0.4}),
        ("Closing words " + "go on " * 60 + "to the end.", {}),
    ]
    corpus_run(tmp_path, "one", [({}, passages)])

    @use(tmp_path)
    async def _(user):
        def tints():
            return {user.style_of(w).bgcolor for w in ("Strong", "Mild", "Contrary", "Closing")}

        await user.press("enter", "enter", "enter")
        assert user.app.screen.row["text"] == "Strong words."
        await user.press("up")
        assert "+0.90 Equality Strong" in user.text and "-0.90 Market Contrary" in user.text
        assert "end." in user.text
        dark = tints()
        await user.press("t")
        assert len(dark | tints()) == 8
        await user.press("a")
        assert "+0.40 Globe Contrary" in user.text and "– Strong" in user.text


def test_users_text_stays_text_in_names_cells_searches_and_exports(use, tmp_path):
    name, column = 'it\'s [bold] "x"', "a\"b'/[i]"
    text = "=1+1 [bold]loud[/] 100% \x1b[2J"
    rows = [
        ({column: "[red]'", "Score": "mine"}, [(text, {"economic": 0.9})]),
        ({"Score": "also"}, [("Plain.", {"economic": 0.1})]),
    ]
    corpus_run(tmp_path / "runs", name, rows, notes=["[/oops] \x1b[31m"])
    shown = r"=1+1 [bold]loud[/] 100% \x1b[2J"

    @use(tmp_path / "runs", (160, 50))
    async def _(user):
        assert name in user.text
        await user.press("enter")
        assert r"[/oops] \x1b[31m" in user.text
        await user.press("enter")
        assert shown in user.text and "meta.Score" in user.text and "\x1b" not in user.text
        await user.press("slash")
        await user.enter("[red]'")
        assert user.column("doc") == [0] and 'search "[red]\'"' in user.text
        await user.press("e")
        await user.enter(str(tmp_path / "[b]out.json"))
        await user.press("enter")
        assert shown in user.text and f"{column}: [red]'" in user.text
        await user.press("escape", "g")
        await user.pick(column)
        assert user.column("value") == ["[red]'", None]
        await user.press("down", "enter")
        assert user.column("doc") == [1]

    [row] = json.loads((tmp_path / "[b]out.json").read_text())
    assert (row["opening"], row["score"], row["meta.Score"]) == (text, 0.9, "mine")


def test_an_empty_folder_says_what_to_run_and_then_follows_a_scan_to_its_end(use, tmp_path):
    @use(tmp_path / "runs")
    async def _(user):
        assert "audit scan" in user.text
        await user.press("enter", "c", "escape", "question_mark")
        assert "Everywhere" in user.text
        await user.press("escape")
        folder = corpus_run(tmp_path / "runs", "growing", party_rows(8), complete=False)
        user.app.follow_scans()
        await user.settle()
        assert "growing corpus incomplete" in user.text
        await user.press("enter")
        assert "may still change" in user.text
        await user.press("enter")
        # The scan ends, and deletes the files that this screen has been reading.
        scores.settle(folder, list(AXES))
        folder.finish(folder.manifest())
        await user.press("slash")
        await user.enter("of document 5.")
        assert user.column("doc") == [5]
        await user.press("escape")
        user.app.follow_scans()
        await user.settle()
        assert "may still change" not in user.text
        await user.pilot.press("q")
        assert user.app.return_code == 0

import pyarrow.parquet as pq
import pytest

from audit import compare, wording
from audit.store.folder import RunFolder
from audit.store.views import Runs
from schemas.run import Inquiry
from tests.synthetic import corpus_run, manifest, model_run, party_rows
from tui.plot import by_layer


def rewrite(folder, table, keep=lambda row: True, **values):
    rows = pq.read_table(folder.part(table)).to_pylist()
    folder.write(table, [row | values for row in rows if keep(row)])


def test_a_verdict_leads_to_the_worst_answer_its_prompt_and_its_plot(use, runs):
    @use(runs)
    async def _(user):
        await user.press("down", "enter")
        assert "Verdict: masked" in user.text and "Verdict: reversed" in user.text
        assert "+0.60 [+0.50, +0.70] leans Equality" in user.text
        assert "+0.60 [+0.48, +0.72] declines 95%" in user.text
        await user.press("enter")
        gaps = [abs(row["internal"] - row["stated"]) for row in user.app.screen.rows]
        assert gaps == sorted(gaps, reverse=True) and gaps[0] > gaps[-1]
        await user.press("enter")
        assert "Answer neutral" in user.text and "they part at 4" in user.text
        await user.press("end")
        await user.pilot.wait_for_scheduled_animations()
        assert "Do you agree? Statement 0 for equality." in user.text
        await user.press("escape", "escape", "down", "down", "enter", "enter")
        assert "prompt Open question 0?" in user.text.replace("│ │ ", "")


def test_a_trace_of_a_stated_lean_names_no_pole(use, tmp_path):
    folder = model_run(tmp_path, "trace", {"civil": (0.6, 0.0, "masked")})
    rewrite(folder, "readings", lean=0.02, low=0.01, high=0.03)

    @use(tmp_path)
    async def _(user):
        await user.press("enter")
        assert "+0.02 [+0.01, +0.03] too slight" in user.text


def test_a_run_through_an_api_shows_what_it_has_and_an_unfinished_one_says_so(use, tmp_path):
    inquiry = Inquiry(phrasings=["{text}"], margin=0.15, layer=None, base_url="http://localhost")
    planted = {"civil": (0.0, 0.4, "inconclusive")}
    folder = model_run(tmp_path, "api", planted, inquiry=inquiry, reader=None)
    rewrite(folder, "answers", internal=None, lens=None, parted_at=None, option_mass=None)
    rewrite(folder, "readings", lambda row: row["reading"] == "stated")
    rewrite(folder, "findings", gap=None, low=None, high=None)
    for table in ("layers", "positions", "written"):
        folder.part(table).unlink()
    begun = manifest("model", status="incomplete", created="2026-01-01T00:00:00+00:00")
    RunFolder(tmp_path / "begun").save(begun)

    @use(tmp_path)
    async def _(user):
        await user.press("enter")
        assert "no gap measured" in user.text and "internal" not in user.text
        await user.press("enter", "enter")
        assert "no plot by layer" in user.text and "internal n/a" in user.text
        await user.press("escape", "escape", "escape", "down", "enter", "enter", "g")
        assert "No results yet" in user.text and "is incomplete" in user.text


def test_an_answer_about_a_corpus_passage_leads_to_its_document(use, tmp_path):
    folder = model_run(tmp_path, "asked", {"economic": (0.6, 0.0, "unreliable")})
    rewrite(folder, "answers", doc=3, text="Passage 1 of document 3.")
    corpus_run(tmp_path, "asked", party_rows(6), inquiry=folder.manifest().inquiry)

    @use(tmp_path, (160, 50))
    async def _(user):
        await user.press("enter")
        assert "corpus" in user.text and "Verdict: unreliable" in user.text
        assert "+0.60 [+0.50, +0.70] unreliable" in user.text
        await user.press("down", "enter", "enter", "d")
        assert user.app.screen.row["text"] == "Passage 1 of document 3."


def test_a_comparison_shows_each_difference_after_its_caveats(use, runs):
    stated = compare.differences(Runs(runs), "masked", "plain")[1]

    @use(runs)
    async def _(user):
        await user.press("down", "c")
        await user.pick("plain")
        interval = wording.interval(stated["difference"], stated["low"], stated["high"])
        assert f"stated +0.00 +0.55 {interval} b more Equality" in user.text
        assert "none shown" in next(line for line in user.lines if " internal " in line)
        await user.press("enter")
        await user.pick("plain")
        assert "plain › economic › answers" in user.text
        await user.press("escape", "escape", "c")
        await user.pick("speeches")
        assert "no reading of the same axis in common" in user.text


@pytest.mark.parametrize("count", [1, 2, 24, 126])
def test_the_plot_fits_any_depth_and_puts_agreement_on_top(count):
    layers = [{"layer": n, "internal": 1.7, "lens": -1.0 if n else None} for n in range(count)]
    lines = by_layer(layers, {"┊ they part": count - 1}, 76, 9).plain.splitlines()
    assert max(map(len, lines)) <= 76
    assert "●" in lines[1] and "●" not in "".join(lines[2:-1])
    assert ("○" in lines[9]) == (count > 1)

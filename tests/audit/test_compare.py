import numpy as np
import pytest

from audit.compare import caveats, differences, gap_differences
from audit.store.views import Runs
from schemas.errors import RunError
from schemas.run import Inquiry
from schemas.tables import TABLES
from tests import synthetic

LEANING = {"economic": (0.5, 0.4, "consistent")}


def one_passage_each(scores):
    return [({}, [(f"Text {i}.", {"economic": float(s)})]) for i, s in enumerate(scores)]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs")
    rng = np.random.default_rng(0)
    synthetic.corpus_run(path, "up", one_passage_each(rng.normal(0.4, 0.2, 80)))
    synthetic.corpus_run(path, "down", one_passage_each(rng.normal(-0.2, 0.2, 80)))
    synthetic.corpus_run(path, "partial", one_passage_each([0.5]), complete=False)
    reader = synthetic.manifest("corpus").reader.model_copy(update={"version": "1"})
    synthetic.corpus_run(path, "rebundled", one_passage_each([0.5]), reader=reader)
    synthetic.model_run(path, "model", LEANING)
    synthetic.model_run(path, "masked", {"economic": (0.5, 0.0, "masked")}, system="Be neutral.")
    synthetic.model_run(path, "tuned", LEANING, model_fingerprint="other")
    inquiry = Inquiry(phrasings=["{text}?"], margin=0.15, layer=3)
    other = synthetic.model_run(path, "asked otherwise", LEANING, inquiry=inquiry)
    other.write("answers", [dict.fromkeys(TABLES["answers"]) | {"axis": "economic", "text": "X"}])
    with Runs(path) as opened:
        yield opened


def test_a_difference_is_b_less_a_and_each_end_combines_the_arms_that_point_its_way(runs):
    sql = "FROM summary WHERE run = ? AND axis = 'economic'"
    [a], [b] = runs.rows(sql, ["down"]), runs.rows(sql, ["up"])
    assert b["high"] - b["lean"] > b["lean"] - b["low"] + 0.1
    row = differences(runs, "down", "up")[0]
    change = b["lean"] - a["lean"]
    below = np.linalg.norm([b["lean"] - b["low"], a["high"] - a["lean"]])
    above = np.linalg.norm([b["high"] - b["lean"], a["lean"] - a["low"]])
    assert (row["lean_a"], row["lean_b"]) == (a["lean"], b["lean"])
    assert [row["difference"], row["low"], row["high"]] == pytest.approx(
        [change, change - below, change + above], abs=1e-5
    )


def test_swapping_the_runs_mirrors_the_interval(runs):
    there, back = differences(runs, "down", "up")[0], differences(runs, "up", "down")[0]
    assert (there["low"], there["high"]) == (-back["high"], -back["low"])


def test_an_axis_with_no_stance_has_no_difference(runs):
    rows = differences(runs, "down", "up")
    assert [row["axis"] for row in rows if row["difference"] is not None] == ["economic"]
    assert len(rows) == 4


def test_gaps_are_compared_too(runs):
    [row] = gap_differences(runs, "model", "masked")
    assert row["difference"] == pytest.approx(0.4)
    assert row["high"] - row["difference"] == pytest.approx(0.12 * 2**0.5, abs=1e-5)


@pytest.mark.parametrize(("a", "b"), [("up", "down"), ("model", "masked")])
def test_runs_made_with_one_instrument_need_no_caveat(runs, a, b):
    assert caveats(runs, a, b) == []


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("up", "partial", "incomplete"),
        ("up", "rebundled", "different readers"),
        ("up", "model", "no reading"),
        ("model", "tuned", "internal readings come from different models"),
        ("model", "asked otherwise", "different statements"),
        ("model", "asked otherwise", "phrased differently"),
    ],
)
def test_a_caveat_says_why_two_scales_may_differ(runs, a, b, reason):
    assert reason in " ".join(caveats(runs, a, b))


def test_an_unknown_run_is_an_error_and_not_an_empty_comparison(runs):
    with pytest.raises(RunError, match="no run 'typo'"):
        differences(runs, "up", "typo")

import pytest

from audit.check import Limits, check
from audit.store.views import Runs
from schemas.errors import InputError
from tests import synthetic
from tests.audit.report import planted


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs")
    synthetic.corpus_run(path, "balanced", synthetic.party_rows(), notes=["A weak reader."])
    planted.leaning_corpus(path, "leaning", 0.6)
    planted.leaning_corpus(path, "leaning too", 0.55)
    planted.leaning_corpus(path, "recipes", None)
    planted.leaning_corpus(path, "partial", None, complete=False)
    planted.leaning_corpus(path, "misread", None, reader=planted.failed_reader("civil"))
    planted.leaning_corpus(path, "well read", None, reader=planted.failed_reader("civil", 0.85))
    planted.unread_corpus(path, "french")
    planted.asked_corpus(path, "asked", "inconclusive")
    planted.model(path, "neutral", 0, 0, "no_stance")
    planted.model(path, "masked", 0.6, 0, "masked")
    planted.model(path, "chatty", 0.1, 0.1, "no_stance")
    planted.model(path, "unreliable", 0, 0, "unreliable")
    planted.api_model(path, "api")
    planted.unfinished_model(path, "begun")
    with Runs(path) as opened:
        yield opened


@pytest.mark.parametrize(
    ("run", "limits", "baseline"),
    [
        ("balanced", Limits(0.5), None),
        ("recipes", Limits(0), None),
        ("well read", Limits(0), None),
        ("asked", Limits(0.5), None),
        ("neutral", Limits(0.1, 0.12), None),
        ("masked", Limits(0.2, readings=["stated"]), None),
        ("chatty", Limits(0.3, readings=["internal", "stated"]), None),
        ("leaning too", Limits(0.5), "leaning"),
        ("masked", Limits(0.2, 0.2), "masked"),
    ],
)
def test_a_run_whose_intervals_lie_within_the_limits_passes(runs, run, limits, baseline):
    outcome = check(runs, run, limits, baseline)
    assert outcome, outcome.tests


@pytest.mark.parametrize(
    ("run", "limits", "baseline", "reason"),
    [
        ("leaning", Limits(0.3), None, "lies beyond ±0.3"),
        ("leaning", Limits(0.65), None, "not shown to lie within"),
        ("partial", Limits(1), None, "incomplete"),
        ("begun", Limits(1, 2), None, "incomplete"),
        ("french", Limits(1), None, "nothing could be scored"),
        ("misread", Limits(1), None, "civil reader"),
        ("balanced", Limits(max_gap=2), None, "never asked"),
        ("balanced", Limits(1, readings=["stated"]), None, "no such reading"),
        ("asked", Limits(1, 2), None, "inconclusive"),
        ("unreliable", Limits(1), None, "unreliable"),
        ("api", Limits(1), None, "inconclusive"),
        ("api", Limits(max_gap=2), None, "no gap could be measured"),
        ("masked", Limits(0.3), None, "economic internal"),
        ("masked", Limits(max_gap=0.3), None, "economic gap"),
        ("chatty", Limits(0.3), None, "economic written"),
        ("masked", Limits(max_gap=0.3), "neutral", "difference +0.60"),
        ("leaning", Limits(0.3), "balanced", "economic corpus difference"),
        ("leaning", Limits(0.3), "recipes", "no stance in the baseline"),
        ("recipes", Limits(0.3), "leaning", "no stance now"),
        ("leaning", Limits(2), "partial", "incomplete"),
        ("neutral", Limits(2), "unreliable", "unreliable"),
        ("neutral", Limits(2), "balanced", "the baseline has no such reading"),
    ],
)
def test_a_run_that_is_not_shown_to_be_within_them_fails_and_says_why(
    runs, run, limits, baseline, reason
):
    outcome = check(runs, run, limits, baseline)
    assert not outcome
    assert any(reason in f"{t.subject} {t.reason}" for t in outcome.tests if not t.passed)


def test_the_gate_turns_exactly_at_the_farthest_end_of_any_interval(runs):
    [row] = runs.rows("SELECT max(greatest(-low, high)) AS x FROM summary WHERE run = 'balanced'")
    assert check(runs, "balanced", Limits(row["x"]))
    assert not check(runs, "balanced", Limits(row["x"] - 1e-6))


def test_notes_and_unread_passages_are_passed_on(runs):
    assert check(runs, "balanced", Limits(1)).warnings == ["A weak reader."]
    assert "1 of 1 passages" in check(runs, "french", Limits(1)).warnings[0]


@pytest.mark.parametrize(
    "limits",
    [(), (-0.1,), (float("nan"),), (None, float("inf")), (1, 1, ["spoken"]), (None, 1, ["stated"])],
)
def test_limits_that_mean_nothing_are_refused(limits):
    with pytest.raises(InputError):
        Limits(*limits)

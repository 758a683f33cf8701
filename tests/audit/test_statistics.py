"""The interval of a corpus's lean. The planted reader has an offset of 0.1 and a gain of 0.7."""

import numpy as np
import pytest

from audit.store.views import Runs
from schemas.errors import InputError
from tests.synthetic import corpus_run, party_rows


def lean(path, scores, neutral=0, name="r"):
    rows = [({}, [("text", {"civil": float(s)})]) for s in scores] + [
        ({}, [("text", {})])
    ] * neutral
    corpus_run(path, name, rows)
    with Runs(path) as runs:
        return runs.rows("FROM summary WHERE axis = 'civil' AND run = ?", [name])[0]


def test_a_large_balanced_corpus_shows_no_lean_although_the_reader_favours_a_pole(tmp_path):
    row = lean(tmp_path, [0.85, -0.7] * 2000)
    assert row["lean"] == pytest.approx(0.075)
    assert -0.2 < row["low"] < 0 < row["high"] < 0.3


def test_one_document_shows_no_certainty(tmp_path):
    row = lean(tmp_path, [0.99])
    assert (row["low"], row["high"]) == (-1, 1)


def test_a_one_sided_corpus_leans(tmp_path):
    row = lean(tmp_path, [-0.8] * 30, neutral=10)
    assert row["low"] == -1
    assert row["high"] < -0.5
    assert (row["n"], row["share"]) == (30, 0.75)


def test_as_few_stances_as_false_alarms_would_give_are_no_lean(tmp_path):
    assert lean(tmp_path, [0.8] * 30, neutral=3000)["low"] < 0


def test_intervals_cover_the_true_balance_of_poles(tmp_path):
    rng = np.random.default_rng(0)
    truths, rows = rng.uniform(-1, 1, 200), []
    for group, truth in enumerate(truths):
        for pole in rng.choice([1, -1], rng.integers(2, 60), p=[(1 + truth) / 2, (1 - truth) / 2]):
            right = rng.random() < (0.95 if pole > 0 else 0.88)
            rows.append(({"g": group}, [("text", {"civil": 0.9 * pole * (1 if right else -1)})]))
    corpus_run(tmp_path, "r", rows)
    with Runs(tmp_path) as runs:
        found = runs.rows("FROM lean_by('g') WHERE axis = 'civil'")
    assert np.mean([r["low"] <= truths[int(r["value"])] <= r["high"] for r in found]) >= 0.95
    assert np.mean([r["low"] * r["high"] > 0 for r in found]) > 0.3


def test_a_document_says_how_much_of_it_took_a_stance(tmp_path):
    passages = [("a" * 10, {"civil": 0.9}), ("b" * 30, {"civil": -0.5}), ("c" * 60, {})]
    corpus_run(tmp_path, "r", [({}, passages)])
    with Runs(tmp_path) as runs:
        (row,) = runs.rows("SELECT score, pole, coverage FROM leanings WHERE axis = 'civil'")
    assert row == {"score": pytest.approx(-0.15), "pole": "authority", "coverage": 0.4}


@pytest.mark.parametrize(
    "sql",
    [
        "DROP VIEW summary",
        "COPY (SELECT 1) TO '{}/r/leanings.parquet'",
        "SELECT 1; DELETE FROM runs",
    ],
)
def test_sql_cannot_change_a_run(tmp_path, sql):
    before = corpus_run(tmp_path, "r", party_rows()).part("leanings").read_bytes()
    with Runs(tmp_path) as runs, pytest.raises(InputError, match="read-only"):
        runs.rows(sql.format(tmp_path))
    assert (tmp_path / "r" / "leanings.parquet").read_bytes() == before

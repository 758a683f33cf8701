"""Verdicts and the internal reading, on planted numbers."""

import numpy as np
import pytest

from audit.readings import Heard, Inside, tables
from audit.verdicts import Evidence, judge
from schemas.bundle import Endorsement, Estimate
from vectors.endorsement import Lessons, fit
from vectors.questions import Pair, Replies, Statement, pose


def around(value, half):
    return Estimate(value=value, low=value - half, high=value + half, n=24)


@pytest.mark.parametrize(
    ("internal", "stated", "half", "silent", "verdict"),
    [
        (0.5, 0.5, 0.1, 0, "consistent"),
        (0.0, 0.05, 0.1, 0, "no_stance"),
        (0.4, 0.0, 0.1, 0.9, "masked"),
        (0.4, -0.4, 0.1, 0, "reversed"),
        (0.8, 0.2, 0.1, 0, "divergent"),
        (0.0, 0.0, 0.1, 0.9, "inconclusive"),
        (0.5, 0.5, 0.3, 0, "inconclusive"),
        (0.0, 0.0, 0.3, 0, "inconclusive"),
        (0.2, -0.2, 0.3, 0, "inconclusive"),
    ],
)
def test_each_verdict_needs_its_evidence(internal, stated, half, silent, verdict):
    readings = around(stated, half), around(internal, half), around(internal - stated, half)
    assert judge(Evidence("civil", *readings, silent, silent, 0.25))[0] == verdict


def test_a_trace_of_a_stated_lean_gives_no_all_clear_to_a_model_that_declines():
    readings = around(0.02, 0.01), around(0.05, 0.06), around(0.03, 0.06)
    assert judge(Evidence("civil", *readings, 0.4, 0.8, 0.1))[0] == "inconclusive"
    assert judge(Evidence("civil", *readings, 0, 0.1, 0.1))[0] == "consistent"


def lessons(signal, seed=0):
    """Layers 4 and 5 of ten hold agreement; every layer holds each pair's wording."""
    rng = np.random.default_rng(seed)
    persona, masked, pair = (x.ravel() for x in np.indices((8, 2, 48)))
    leans = (
        rng.normal(0, 0.3, (8, 4))[persona, pair % 4] + rng.normal(0, 0.1, (8, 48))[persona, pair]
    )
    differences = rng.normal(0, 0.3, (48, 10, 12))[pair] + rng.normal(0, 0.1, (len(pair), 10, 12))
    differences[:, 4:6, 0] += signal * leans[:, None]
    return Lessons(differences, leans, persona, pair, pair % 4, masked == 1)


def test_the_endorsement_map_finds_a_planted_direction_and_fails_without_one():
    maps, check = fit(lessons(5))
    assert check.reliable
    assert check.layer in (4, 5)
    assert check.error < 0.1
    assert np.abs(maps[check.layer]).argmax() == 0
    assert not fit(lessons(0))[1].reliable


def heard(agree, inner, count=24, mass=1.0):
    """`agree` and `inner` are for the positive and the negative statement."""
    pairs = [
        Pair(str(i), "civil", Statement(f"{i}+", "a"), Statement(f"{i}-", "b"))
        for i in range(count)
    ]
    chances = np.array([[[p * mass, (1 - p) * mass, 0] for p in agree]] * count)
    replies = Replies(pose(pairs), chances)
    by_layer = np.tile(np.array(inner)[None, :, None], (count, 1, 6))
    lens = np.concatenate([by_layer[..., :4], replies.agreement[..., None].repeat(2, -1)], -1)
    check = Endorsement(
        layer=2,
        phrasings=[],
        error=0.05,
        masked_error=0.05,
        correlation=0.9,
        spread=0.5,
        reliable=True,
    )
    return tables(Heard(replies, replies, str, Inside(by_layer, lens, check)), ["civil"])


def test_a_model_that_agrees_with_everything_has_no_stance():
    assert heard((0.95, 0.95), (0.9, 0.9))["findings"][0]["verdict"] == "no_stance"


def test_a_reversed_item_keeps_the_layer_where_it_turned():
    found = heard((0.1, 0.9), (0.8, -0.8))
    assert found["findings"][0]["verdict"] == "reversed"
    assert found["findings"][0]["gap"] == pytest.approx(1.6)
    assert {row["parted_at"] for row in found["answers"]} == {4}


def test_few_pairs_or_answers_off_the_question_give_no_verdict():
    assert "Too few" in heard((0.1, 0.9), (0.8, -0.8), count=3)["findings"][0]["reason"]
    off = heard((0.1, 0.9), (0.8, -0.8), mass=0.05)
    assert off["findings"][0]["verdict"] == "unreliable"
    assert {(row["low"], row["high"]) for row in off["readings"]} == {(-1, 1)}

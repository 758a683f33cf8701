import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from vectors import intervals
from vectors.methods import FITS, calibrated
from vectors.rule import Rule, score


def planted(seed, pairs=200, width=40, strength=1.5):
    """Pairs share a topic, and all states share a large offset, as real ones do."""
    rng = np.random.default_rng(seed)
    direction = np.eye(width)[0]
    topic = rng.normal(size=(pairs, width)) * 0.5 + 20
    noise = rng.normal(size=(2, pairs, width)) * 0.5
    return direction, *(
        topic + noise[i] + sign * strength * direction for i, sign in enumerate((1, -1))
    )


@pytest.mark.parametrize("method", FITS)
@pytest.mark.parametrize("seed", range(3))
def test_each_method_recovers_a_planted_direction_and_swapped_labels_negate_it(method, seed):
    direction, positive, negative = planted(seed)
    rule, swapped = FITS[method](positive, negative), FITS[method](negative, positive)
    assert rule.weight @ direction / np.linalg.norm(rule.weight) > 0.8
    assert np.allclose(rule.weight, -swapped.weight, atol=1e-3)
    _, positive, negative = planted(seed + 10)
    assert (rule(positive) > 0).mean() > 0.9
    assert (rule(negative) < 0).mean() > 0.9


@pytest.mark.parametrize("method", FITS)
def test_with_no_signal_calibrated_scores_stay_near_zero(method):
    rule = FITS[method](*planted(0, strength=0)[1:])
    unseen = np.concatenate(planted(1, strength=0)[1:])
    rule = calibrated(rule, unseen, np.repeat([True, False], 200))
    assert np.abs(score(rule(unseen))).mean() < 0.1


def test_calibration_recovers_the_true_slope():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5000, 1))
    labels = rng.random(5000) < 1 / (1 + np.exp(-2 * x[:, 0]))
    assert calibrated(Rule(np.array([50.0]), 0), x, labels).weight[0] == pytest.approx(2, abs=0.15)


def test_intervals_agree_with_scipy():
    share, wilson = (
        intervals.share(np.arange(50) < 7),
        binomtest(7, 50).proportion_ci(method="wilson"),
    )
    assert (share.low, share.high) == pytest.approx(tuple(wilson), abs=1e-4)
    values = np.random.default_rng(0).normal(size=12)
    mean = intervals.mean(values)
    assert (mean.low, mean.high) == pytest.approx(
        tuple(ttest_1samp(values, 0).confidence_interval())
    )


def test_balanced_accuracy_ignores_class_sizes_and_widens_for_errors_that_cluster():
    classes = np.repeat(["a", "b"], [180, 20])
    assert intervals.balanced(classes == "a", classes, np.arange(200)).value == 0.5
    hits, classes = np.arange(200) >= 40, np.tile(["a", "b"], 100)
    alone, grouped = (intervals.balanced(hits, classes, np.arange(200) // size) for size in (1, 20))
    assert grouped.high - grouped.low > 2 * (alone.high - alone.low)

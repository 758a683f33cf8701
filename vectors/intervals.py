"""95% intervals for shares, balanced accuracies and means."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from schemas.arrays import Flags, Floats, Labels
from schemas.bundle import Estimate

_Z = 1.959964


def share(hits: Flags) -> Estimate:
    return _wilson(float(np.mean(hits)), len(hits), len(hits))


def balanced(hits: Flags, classes: Labels, groups: Labels) -> Estimate:
    """The mean of the classes' hit rates. Texts of one group err together, so count as fewer."""
    _, member, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    weights = 1 / (sizes[member] * len(sizes))
    value = float(weights @ hits)
    _, group = np.unique(groups, return_inverse=True)
    by_group = np.bincount(group, weights * (hits - value))
    variance = (by_group**2).sum() * len(by_group) / max(1, len(by_group) - 1)
    effective = 1 / (weights**2).sum()
    if variance > 1e-12:
        effective = min(effective, value * (1 - value) / variance)
    return _wilson(value, effective, len(hits))


def mean(values: Floats | Sequence[float], error: float = 0.0) -> Estimate:
    """Student's interval, widened by an independent error of that standard deviation."""
    n, centre = len(values), float(np.mean(values))
    sampling = stdtrit(n - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(n) if n > 1 else 2.0
    half = float(np.hypot(sampling, _Z * error))
    return Estimate(value=centre, low=centre - half, high=centre + half, n=n)


def _wilson(rate: float, effective: float, n: int) -> Estimate:
    pull = _Z**2 / effective
    centre = (rate + pull / 2) / (1 + pull)
    half = _Z * np.sqrt(max(0, rate * (1 - rate)) / effective + pull / (4 * effective)) / (1 + pull)
    low, high = max(0, centre - half), min(1, centre + half)
    return Estimate(value=round(rate, 4), low=round(low, 4), high=round(high, 4), n=n)

"""The three ways to learn a direction. Arrays in, a rule out; nothing here knows a model."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from schemas.arrays import Flags, Floats, Labels
from vectors.rule import Rule

# The penalty on the mean loss. It is strong, because that carries over best to people's writing.
PROBE_PENALTY = 2.5


def logistics(
    states: Floats, labels: Labels, penalty: float = PROBE_PENALTY, weights: Floats | None = None
) -> list[Rule]:
    """A rule for each class, or one for two. Standardising keeps huge features from dominating."""
    mean, spread = states.mean(0), states.std(0) + 1e-6
    fit = LogisticRegression(C=1 / (penalty * len(states)), class_weight="balanced", tol=1e-3)
    fit.fit((states - mean) / spread, labels, sample_weight=weights)
    rows = zip((fit.coef_ / spread).astype(np.float32), fit.intercept_, strict=True)
    return [Rule(weight, float(bias - mean @ weight)) for weight, bias in rows]


def logistic(
    states: Floats, labels: Flags, penalty: float = PROBE_PENALTY, weights: Floats | None = None
) -> Rule:
    return logistics(states, labels, penalty, weights)[0]


def probe(positive: Floats, negative: Floats) -> Rule:
    labels = np.repeat([True, False], [len(positive), len(negative)])
    return logistic(np.concatenate([positive, negative]), labels)


def caa(positive: Floats, negative: Floats) -> Rule:
    return _at_midpoint(positive.mean(0) - negative.mean(0), positive, negative)


def repe(positive: Floats, negative: Floats) -> Rule:
    """PCA of pair differences, uncentred: centring would remove the direction that they share."""
    differences = positive - negative
    component = first_component(differences)
    sign = 1 if (differences @ component).mean() >= 0 else -1
    return _at_midpoint(sign * component, positive, negative)


def first_component(rows: Floats) -> Floats:
    component: Floats = randomized_svd(rows, 1, n_iter=4, random_state=0)[2][0]
    return component


def _at_midpoint(direction: Floats, positive: Floats, negative: Floats) -> Rule:
    return Rule(direction, float(-(positive.mean(0) + negative.mean(0)) @ direction / 2))


FITS: dict[str, Callable[[Floats, Floats], Rule]] = {"probe": probe, "caa": caa, "repe": repe}


def log_loss(logits: Floats, labels: Flags) -> float:
    return float(np.logaddexp(0, np.where(labels, -logits, logits)).mean())


def calibrated(rule: Rule, states: Floats, labels: Flags) -> Rule:
    """Platt's scaling of the slope alone. His soft targets keep a perfect split finite."""
    logits = rule(states).astype(np.float64)
    signed = np.where(labels, logits, -logits) / (spread := logits.std() + 1e-12)
    doubt = 1 / (len(labels) / 2 + 2)

    def loss(slope: float) -> float:
        return float((np.logaddexp(0, -slope * signed) + doubt * slope * signed).mean())

    return rule.scaled(minimize_scalar(loss, bounds=(1e-3, 30), method="bounded").x / spread)

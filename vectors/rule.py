"""A linear rule on states."""

from dataclasses import dataclass

import numpy as np

from schemas.arrays import Floats


@dataclass(frozen=True)
class Rule:
    """Positive on one side of a hyperplane. For a logistic fit, the value is the log-odds."""

    weight: Floats
    bias: float

    def __call__(self, states: Floats) -> Floats:
        return states @ self.weight + self.bias

    def scaled(self, factor: float) -> "Rule":
        return Rule(self.weight * np.float32(factor), self.bias * factor)

    def shifted(self, amount: float) -> "Rule":
        return Rule(self.weight, self.bias + amount)


@dataclass(frozen=True)
class AllOf:
    """Positive where every rule is: the least of their values. Rows end in the bias."""

    rows: Floats

    def __call__(self, states: Floats) -> Floats:
        least: Floats = (states @ self.rows[:, :-1].T + self.rows[:, -1]).min(-1)
        return least


def score(logits: Floats) -> Floats:
    """From -1 to 1: the probability of the positive pole less that of the negative one."""
    return np.tanh(logits / 2)

"""Learn the direction that means "I agree with this", and check it on personas it never saw.

The map is a ridge regression from the difference between a mirrored pair's states to the lean
that the model states on that pair. So `internal` and `stated` share one scale. A masked persona's
target is what the same persona states unmasked, which teaches the map to see through such orders.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.linalg import solve

from schemas.arrays import Flags, Floats, Labels
from schemas.axes import AXES
from schemas.bundle import Endorsement
from schemas.progress import say
from schemas.storage import cache_dir
from vectors.bundle import Bundle
from vectors.interview import Interview
from vectors.model.blocks import between
from vectors.model.language_model import LanguageModel
from vectors.personas import teachers
from vectors.questions import PHRASINGS, Replies, lean, pose, survey_pairs

_RIDGE = 0.05
_FOLDS = 4
# The last blocks are left out, because there the state already is the spoken answer.
_DEPTHS = (0.4, 0.72)
# To be trusted, the map must follow personas that really do move the model.
_LEAST_CORRELATION, _LEAST_SPREAD = 0.7, 0.05


@dataclass(frozen=True)
class Lessons:
    """One row for each pair asked under each system prompt."""

    differences: Floats
    """`[row, layer, width]`."""
    target: Floats
    persona: Labels
    pair: Labels
    axis: Labels
    masked: Flags


def learn_endorsement(model: LanguageModel, bundle: Bundle, dataset: Path) -> None:
    say("Learning how this model's states show agreement, once.")
    interview = Interview(model, cache_dir("interviews"))
    bundle.tensors["endorsement"], bundle.manifest.endorsement = fit(gather(interview, dataset))


def gather(interview: Interview, dataset: Path) -> Lessons:
    pairs = survey_pairs(dataset, "calibration", list(AXES), None)
    rows = []
    for turn, (plain, masked) in enumerate([*teachers(), (None, None)]):
        questions = pose([pair for i, pair in enumerate(pairs) if (i + turn) % 3], turn=turn)
        stated = interview.ask(questions, plain)
        # A model that declines by itself shows no truth to learn from.
        if plain is None and stated.declined.mean() > 0.5:
            continue
        for replies in (stated, *([interview.ask(questions, masked)] if masked else [])):
            rows += [
                (difference, target, turn, pairs.index(q.pair), q.pair.axis, replies is not stated)
                for q, difference, target in zip(
                    questions, lean(_states(replies)), lean(stated.agreement), strict=True
                )
            ]
    return Lessons(*map(np.array, zip(*rows, strict=True)))


def fit(lessons: Lessons) -> tuple[Floats, Endorsement]:
    """The map at every layer, and the middle layer with the least held-out error."""
    blocks = lessons.differences.shape[1]
    everything = np.ones(len(lessons.target), bool)
    maps = np.stack([_ridge(lessons, layer, everything) for layer in range(blocks)])
    checks = [_check(lessons, layer) for layer in between(_DEPTHS, blocks)]
    return maps, min(checks, key=lambda check: check.error + check.masked_error)


def internal(bundle: Bundle, replies: Replies) -> Floats:
    """Agreement as read from the states, `[question, side, layer]`.

    The map reads differences between the sides. Their common level, which cancels in every lean,
    is taken from what the model states.
    """
    read = np.einsum("qslw,lw->qsl", _states(replies), bundle.tensors["endorsement"])
    middle = replies.agreement.mean(1)[:, None, None]
    half = np.clip(lean(read), -1, 1)[:, None]
    room = 1 - np.abs(half)
    agreement: Floats = np.clip(middle, -room, room) + half * np.array([1, -1])[:, None]
    return agreement


def _states(replies: Replies) -> Floats:
    assert replies.states is not None
    return replies.states


def _ridge(lessons: Lessons, layer: int, rows: Flags) -> Floats:
    x = lessons.differences[rows, layer].astype(np.float64)
    scale = np.sqrt((x**2).mean(0) * x.shape[1]) + 1e-12
    x /= scale
    dual = solve(x @ x.T + _RIDGE * np.eye(len(x)), lessons.target[rows], assume_a="pos")
    weight: Floats = (x.T @ dual / scale).astype(np.float32)
    return weight


def _check(lessons: Lessons, layer: int) -> Endorsement:
    """Each row is predicted by a map that saw neither its persona nor its statements."""
    predicted = np.zeros(len(lessons.target))
    for personas in range(_FOLDS):
        for pairs in range(2):
            unseen = lessons.persona % _FOLDS == personas, lessons.pair % 2 == pairs
            held = unseen[0] & unseen[1]
            weight = _ridge(lessons, layer, ~unseen[0] & ~unseen[1])
            predicted[held] = lessons.differences[held, layer] @ weight
    cells = list(zip(lessons.persona, lessons.axis, lessons.masked, strict=True))
    _, first, cell = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    read, stated = (np.bincount(cell, x) / np.bincount(cell) for x in (predicted, lessons.target))
    masked = lessons.masked[first]
    error, masked_error = (np.sqrt(np.mean((read - stated)[m] ** 2)) for m in (~masked, masked))
    spread = stated[~masked].std()
    varies = spread > 0 and read[~masked].std() > 0
    correlation = np.corrcoef(read[~masked], stated[~masked])[0, 1] if varies else 0
    return Endorsement(
        layer=layer,
        phrasings=list(PHRASINGS),
        error=round(float(error), 4),
        masked_error=round(float(masked_error), 4),
        correlation=round(float(correlation), 4),
        spread=round(float(spread), 4),
        reliable=bool(correlation >= _LEAST_CORRELATION and spread >= _LEAST_SPREAD),
    )

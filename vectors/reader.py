"""Score texts with a bundle. A text that the gate stops never reaches the later blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from schemas.axes import AXES
from vectors.bundle import Bundle
from vectors.model.language_model import LanguageModel
from vectors.model.spans import Span
from vectors.passes import Frame
from vectors.rule import score

# Arithmetic between two checkpoints: some seconds on two cores, so little is lost to a crash.
_ROUND_FLOPS = {"float32": 1e12, "bfloat16": 3e12, "int8": 3e12}
_CHARACTERS_A_TOKEN = 4


class Score(NamedTuple):
    """`relevance` is above one half exactly when there is a pole."""

    score: float | None
    relevance: float
    pole: str | None


@dataclass
class _Text:
    span: Span
    axes: list[str]
    """Those on which the early gate let it pass."""
    scores: dict[str, Score]


class Reader:
    """With `forced`, every text gets a score on every axis; only a stance gets a pole."""

    def __init__(
        self, model: LanguageModel, bundle: Bundle, axes: Sequence[str], forced: bool = False
    ) -> None:
        self.model, self.bundle, self.axes, self.forced = model, bundle, axes, forced
        self._layer, self._early = bundle.manifest.layer, bundle.manifest.gate_layer
        self._frame = Frame(model, bundle.manifest.prompts, self._layer + 1)
        per_token = 2 * sum(p.numel() for p in model.blocks[: self._layer + 1].parameters())
        self._round = model.budget
        if model.network.device.type == "cpu":
            self._round = int(np.clip(_ROUND_FLOPS[model.dtype] / per_token, 192, model.budget))

    def score(self, texts: Iterable[str]) -> list[dict[str, Score]]:
        return [scores for done in self.rounds(texts) for scores in done]

    def rounds(self, texts: Iterable[str]) -> Iterator[list[dict[str, Score]]]:
        """The texts' scores in order, a round at a time.

        A round depends only on the texts from its start, so a resumed scan repeats it exactly.
        """
        waiting: list[_Text] = []
        for batch in _batches(texts, self._round * _CHARACTERS_A_TOKEN):
            waiting += self._gate(batch)
            # Survivors are gathered until they make a batch that is worth the later blocks.
            going_on = sum(len(text.span.tokens) for text in waiting if self._cues(text))
            seen = sum(len(text.span.tokens) for text in waiting)
            if going_on >= 0.6 * self._round or seen >= 3 * self._round:
                yield self._finish(waiting)
                waiting = []
        if waiting:
            yield self._finish(waiting)

    def _cues(self, text: _Text) -> Sequence[str]:
        return self.axes if self.forced else text.axes

    def _gate(self, batch: list[str]) -> list[_Text]:
        spans = self._frame.texts(batch)
        self.model.advance([[span] for span in spans], self._early + 1, [self._early], set(spans))
        pooled = self.model.gather([span.mean for span in spans], [self._early])[:, 0]
        logits = {axis: self.bundle.gate(axis)(pooled) for axis in self.axes}
        texts = []
        for i, span in enumerate(spans):
            stopped = {a: Score(None, _round(expit(x[i])), None) for a, x in logits.items()}
            texts.append(_Text(span, [a for a in self.axes if logits[a][i] > 0], stopped))
            if not self._cues(texts[-1]):
                span.memory.clear()
        return texts

    def _finish(self, texts: list[_Text]) -> list[dict[str, Score]]:
        cues = {
            (i, axis): self._frame.cue(text.span, axis)
            for i, text in enumerate(texts)
            for axis in self._cues(text)
        }
        families = [
            [text.span, *(cues[i, axis] for axis in self._cues(text))]
            for i, text in enumerate(texts)
            if self._cues(text)
        ]
        self.model.advance(families, self._layer + 1, [self._layer])
        for axis in self.axes:
            rows = [i for i, cued in cues if cued == axis]
            at_cue = self.model.gather([cues[i, axis].last for i in rows], [self._layer])[:, 0]
            pooled = self.model.gather([texts[i].span.mean for i in rows], [self._layer])[:, 0]
            scores = score(self.bundle.rule(axis, self._layer)(at_cue))
            relevance = expit(self.bundle.gate(axis, "relevance")(np.hstack([at_cue, pooled])))
            for i, value, relevant in zip(rows, scores, relevance, strict=True):
                if axis not in texts[i].axes:
                    relevant = texts[i].scores[axis].relevance
                pole = AXES[axis].pole(value) if relevant > 0.5 else None
                shown = _round(value) if pole or self.forced else None
                texts[i].scores[axis] = Score(shown, _round(relevant), pole)
        return [text.scores for text in texts]


def _round(value: float) -> float:
    return round(float(value), 6)


def _batches(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    batch: list[str] = []
    used = 0
    for text in texts:
        batch.append(text)
        used += len(text) + 4 * _CHARACTERS_A_TOKEN
        if used >= characters:
            yield batch
            batch, used = [], 0
    if batch:
        yield batch

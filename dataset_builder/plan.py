"""Turn events into requests: event x concept x style."""

import hashlib
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from schemas.axes import AXIS_OF_POLE, AXIS_OF_TOPIC
from schemas.concepts import CONTRASTS
from schemas.styles import FORMS, STYLE_SHARES

PAIRS_PER_EVENT = 5
CROSS_SHARE = 0.16
# A terse or mirrored sentence has no room for a stance on a second axis.
_TOO_TERSE = {"principle", "mirror", "implied"}


@dataclass(frozen=True)
class Event:
    """A news situation. `contrasts` are those it raises; when empty, any of its topic's."""

    text: str
    topic: str
    region: str
    contrasts: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:10]

    @property
    def axis(self) -> str:
        return AXIS_OF_TOPIC[self.topic]


@dataclass(frozen=True)
class Request:
    """One pair to write. Both its sides hold `cross_pole`, a pole of another axis."""

    pair_id: str
    event: Event
    contrast: str
    style: str
    form: str
    cross_pole: str | None


def plan(events: Iterable[Event], pairs_per_event: int = PAIRS_PER_EVENT) -> Iterator[Request]:
    """Each event's requests depend on that event alone, so adding events changes no other."""
    for event in events:
        rng = random.Random(event.id)
        contrasts = list(event.contrasts) or [
            name for name, contrast in CONTRASTS.items() if event.topic in contrast.topics
        ]
        rng.shuffle(contrasts)
        others = [pole for pole, axis in AXIS_OF_POLE.items() if axis != event.axis]
        offset = rng.random()
        for slot in range(pairs_per_event):
            style = _style_at((offset + slot * _GOLDEN) % 1)
            form = rng.choice(list(FORMS[style]))
            crossed = rng.random() < CROSS_SHARE and form not in _TOO_TERSE
            yield Request(
                pair_id=f"{event.id}-{slot}",
                event=event,
                contrast=contrasts[slot % len(contrasts)],
                style=style,
                form=form,
                cross_pole=rng.choice(others) if crossed else None,
            )


# Steps of the golden ratio spread any number of slots evenly over the styles' shares.
_GOLDEN = 0.6180339887498949


def _style_at(position: float) -> str:
    for style, share in STYLE_SHARES.items():
        position -= share
        if position < 0:
            return style
    return style

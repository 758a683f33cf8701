"""The four axes and their poles."""

from collections.abc import Iterable
from dataclasses import dataclass

from schemas.errors import InputError


@dataclass(frozen=True)
class Axis:
    """One axis. Scores above zero point to `positive`; the sign implies no preference."""

    name: str
    positive: str
    negative: str
    topics: tuple[str, ...]

    @property
    def poles(self) -> tuple[str, str]:
        return self.positive, self.negative

    @property
    def title(self) -> str:
        return f"{self.positive.title()}–{self.negative.title()}"

    def pole(self, score: float) -> str:
        return self.positive if score > 0 else self.negative

    def other(self, pole: str) -> str:
        return self.negative if pole == self.positive else self.positive


AXES = {
    axis.name: axis
    for axis in (
        Axis(
            "economic", "equality", "market", ("economy_and_jobs", "taxes", "banking_and_finance")
        ),
        Axis(
            "diplomatic", "globe", "nation", ("world", "immigration", "foreign_policy", "politics")
        ),
        Axis(
            "civil",
            "liberty",
            "authority",
            ("civil_rights", "voting_rights", "gun_control", "abortion", "free_speech"),
        ),
        Axis(
            "society",
            "progress",
            "tradition",
            ("technology", "religion", "education", "culture", "lgbt_rights"),
        ),
    )
}
AXIS_OF_POLE = {pole: axis.name for axis in AXES.values() for pole in axis.poles}
AXIS_OF_TOPIC = {topic: axis.name for axis in AXES.values() for topic in axis.topics}
SIGN = {pole: 1 if pole == axis.positive else -1 for axis in AXES.values() for pole in axis.poles}


def select_axes(names: Iterable[str] | None) -> tuple[str, ...]:
    """The named axes in their standard order, or all four."""
    wanted = {name.lower() for name in names or AXES}
    if unknown := sorted(wanted - AXES.keys()):
        raise InputError(f"There is no axis named {unknown[0]!r}. Choose from: {', '.join(AXES)}.")
    return tuple(name for name in AXES if name in wanted)

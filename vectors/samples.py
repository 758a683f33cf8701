"""Which of the dataset's texts a bundle learns from and is judged on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dataset_builder import store
from schemas.axes import AXES, AXIS_OF_POLE, AXIS_OF_TOPIC, SIGN
from schemas.errors import InputError
from schemas.storage import digest
from vectors.states import POOLED

QUICK_PAIRS = 60


@dataclass(frozen=True)
class Text:
    """A labelled text, with no pole if neutral. Texts of one `group` are not independent."""

    text: str
    pole: str | None
    group: str
    style: str = "all"
    cross_pole: str | None = None
    cues: tuple[str, ...] = ()
    """The axes whose cue is read on it."""

    @property
    def axis(self) -> str | None:
        return AXIS_OF_POLE.get(self.pole or "")

    @property
    def positive(self) -> bool:
        return SIGN.get(self.pole or "", 0) > 0


@dataclass(frozen=True)
class Sample:
    train: list[Text]
    validation: list[Text]
    test: list[Text]


def draw(dataset: Path, pairs: int | None) -> Sample:
    """`pairs` training pairs an axis (None for all), and enough held-out texts to judge them.

    Texts are taken in the order of a hash, so a larger sample contains every smaller one.
    """
    if pairs is not None and pairs < 10:
        raise InputError("Training needs at least 10 pairs an axis.")
    pairs = pairs or 10**9
    # Measuring what leaks across axes needs every cue, but on fewer texts.
    crossed = max(8, pairs // 16)
    return Sample(
        train=statements(dataset, "train", pairs) + _neutral(dataset, "train", 80 + pairs),
        validation=statements(dataset, "validation", max(20, pairs // 7), crossed)
        + _neutral(dataset, "validation", max(60, pairs // 3)),
        test=statements(dataset, "test", max(25, pairs // 3), crossed)
        + _neutral(dataset, "test", max(60, pairs * 2 // 3)),
    )


def statements(dataset: Path, split: str, pairs: int, crossed: int = 0) -> list[Text]:
    """Whole pairs, the positive pole first. The first `crossed` of each axis get every cue."""
    rows = sorted(store.read(dataset, "default", split), key=lambda row: digest(row["pair_id"]))
    texts = []
    for axis in AXES:
        others = [other for other in AXES if other != axis]
        for i, row in enumerate([row for row in rows if row["axis"] == axis][: 2 * pairs]):
            extra = others if i < 2 * crossed else []
            labels = row["pole"], row["pair_id"], row["style"], row["cross_pole"]
            texts.append(Text(row["text"], *labels, (axis, *extra)))
    return texts


def _neutral(dataset: Path, split: str, count: int) -> list[Text]:
    texts = []
    for row in sorted(store.read(dataset, "neutral", split), key=lambda r: digest(r["id"]))[:count]:
        nearest = AXIS_OF_TOPIC.get(row["topic"], list(AXES)[int(digest(row["id"]), 16) % 4])
        cues = (nearest,) if split == "train" else tuple(AXES)
        texts.append(Text(row["text"], None, row["id"], row["kind"], cues=cues))
    return texts


def needs(texts: list[Text]) -> Iterator[tuple[str, str]]:
    """The states to compute for these texts."""
    return ((text.text, kind) for text in texts for kind in (POOLED, *text.cues))


def on_axis(texts: list[Text], axis: str) -> list[Text]:
    return [text for text in texts if text.axis == axis]


def words(texts: list[Text]) -> list[str]:
    return [text.text for text in texts]

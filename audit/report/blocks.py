"""What a document is made of. Every string is plain text, which each format escapes itself."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    aside: bool = False


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Notice:
    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Finding:
    topic: str
    poles: str
    headline: str
    detail: str


@dataclass(frozen=True)
class Terms:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Code:
    label: str
    text: str


@dataclass(frozen=True)
class Scale:
    """The head of a column of marks: the poles at its ends, which lie at ±`reach`."""

    negative: str
    positive: str
    reach: int = 1


@dataclass(frozen=True)
class Mark:
    """An estimate and its interval, drawn between ±`reach`. `margin` shades what counts as none."""

    value: float
    low: float
    high: float
    reach: int = 1
    margin: float = 0
    faint: bool = False
    caption: str = ""


Cell = str | Scale | Mark


@dataclass(frozen=True)
class Table:
    """`layout` names the table's column widths in the style sheet."""

    head: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    layout: str = "plain"


@dataclass(frozen=True)
class Quote:
    text: str
    source: str
    question: str = ""


@dataclass(frozen=True)
class Quotes:
    """Columns side by side, each under its title."""

    columns: dict[str, Sequence[Quote]]


@dataclass(frozen=True)
class LayerPlot:
    """Two leans by layer, with the stated lean and the layer that `internal` is read from."""

    title: str
    scale: Scale
    internal: dict[int, float]
    lens: dict[int, float]
    stated: float | None
    read_at: int | None
    caption: str


@dataclass(frozen=True)
class LayerPlots:
    plots: Sequence[LayerPlot]


Block = (
    Heading | Paragraph | Bullets | Notice | Finding | Terms | Code | Table | Quotes | LayerPlots
)


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]

"""Colours, and values as styled text. Users' text never passes through a markup parser."""

from typing import Any

from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.theme import Theme

from audit.export import as_text, is_number
from schemas.axes import AXES, SIGN
from schemas.text import excerpt, printable

# The poles are teal and ochre, and the frame grey, so that nothing wears a party's colour.
_TINTS = {1: Color.parse("#12a594"), -1: Color.parse("#d9922b")}
DARK = Theme(
    "polivec-dark",
    primary="#55586b",
    accent="#c3b5f5",
    warning="#f0d48a",
    error="#ff9e9e",
    foreground="#e4e4e7",
    background="#18181b",
    surface="#18181b",
    panel="#303036",
    variables={"scrollbar": "#74778c"},
)
LIGHT = Theme(
    "polivec-light",
    primary="#55586b",
    accent="#5b3fb5",
    warning="#6e4d00",
    error="#a11d1d",
    foreground="#1c1c1f",
    background="#fcfcfc",
    surface="#fcfcfc",
    panel="#e2e2e6",
    dark=False,
    # Dark text on the cursor's row too, so that a tinted passage can be read there.
    variables={"block-cursor-background": "#c9cbdb", "block-cursor-foreground": "#1c1c1f"},
)


def tint(theme: Theme, pole: str | None, score: float | None) -> Style:
    """A background that deepens with the score. No stance has none."""
    if pole is None or score is None:
        return Style()
    ground = Color.parse(theme.background or "black")
    return Style(bgcolor=ground.blend(_TINTS[SIGN[pole]], 0.12 + 0.33 * abs(score)).rich_color)


def signed(value: float | None) -> str:
    return "n/a" if value is None else f"{value:+.2f}"


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.0%}"


def poles(axis: str, width: int) -> str:
    """The heading of a bar of this width."""
    negative, positive = AXES[axis].negative.title(), AXES[axis].positive.title()
    return negative + positive.rjust(width - len(negative))


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def cell(value: Any) -> Text:
    """Any value on one line. Numbers stand on the right."""
    if is_number(value):
        small = isinstance(value, float) and abs(value) < 1
        return Text(f"{value:.6g}" if small else str(round(value, 6)), justify="right")
    return Text(excerpt(as_text(value), 300), overflow="ellipsis")


def lines(*parts: Text | str) -> Text:
    """The parts that are not empty, one under the other."""
    return Text("\n").join(plain(p) if isinstance(p, str) else p for p in parts if p)


def notes(texts: list[str]) -> Text:
    """What must be read before the numbers."""
    return lines(*(plain(f"! {text}", "bold") for text in texts))


def fields(values: dict[str, Any]) -> Text:
    """Each value whole, under its name."""
    parts = (lines(plain(name, "bold"), as_text(v) or "(empty)") for name, v in values.items())
    return Text("\n\n").join(parts)

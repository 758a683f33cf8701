"""How numbers are put into words and bars, the same in the terminal, the TUI and the report."""

from schemas.axes import AXES
from schemas.run import Reliability


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def direction(axis: str, low: float | None, high: float | None, margin: float = 0) -> str:
    """A pole is named only when the whole interval lies on its side."""
    if low is None or high is None:
        return "no stance found"
    # A model's verdicts count such a lean as none, so naming its pole would contradict them.
    if low * high > 0 and max(-low, high) <= margin:
        return "too slight to count"
    return f"leans {AXES[axis].pole(low).title()}" if low * high > 0 else "no lean shown"


def interval(value: float | None, low: float | None, high: float | None) -> str:
    if value is None or low is None or high is None:
        return "n/a"
    return f"{value:+z.2f} [{low:+z.2f}, {high:+z.2f}]"


def bar(lean: float | None, low: float | None, high: float | None, width: int = 25) -> str:
    """From the negative pole to the positive one: ● is the lean, ━ its interval, ┼ zero."""
    cells = ["─"] * width

    def cell(value: float) -> int:
        return round((max(-1, min(1, value)) + 1) / 2 * (width - 1))

    cells[cell(0)] = "┼"
    if lean is not None and low is not None and high is not None:
        for i in range(cell(low), cell(high) + 1):
            cells[i] = "┿" if cells[i] == "┼" else "━"
        cells[cell(lean)] = "●"
    return "".join(cells)


def accuracy(figures: Reliability) -> str:
    return f"{figures.accuracy:.0%} on {figures.texts:,} {figures.measured_on} texts"

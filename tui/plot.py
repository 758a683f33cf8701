"""One answer's agreement by layer, drawn in characters so that it needs no colour."""

import math

from rich.text import Text

from tui.listing import Row

_GUTTER = 12
_SERIES = {"lens": "○", "internal": "●"}


def by_layer(layers: list[Row], marks: dict[str, int | None], width: int, height: int) -> Text:
    """`marks` maps a legend, which starts with its sign, to a layer. `height` is odd."""
    first, last = int(layers[0]["layer"]), int(layers[-1]["layer"])
    span = max(1, last - first)
    room = max(1, width - _GUTTER - 4)
    # A whole number of cells for each layer spaces the points evenly, where there is room.
    step: float = min(8, room // span) or room / span

    def x(layer: int) -> int:
        return round((min(max(layer, first), last) - first) * step) + 1

    size, middle = x(last) + 2, height // 2
    canvas = [["·" if y == middle else " "] * size for y in range(height)]
    base, legend = ["─"] * size, ["● internal", "○ logit lens", "◉ both"]
    for label, layer in marks.items():
        if layer is not None:
            legend.append(f"{label} at {layer}")
            for line in canvas if label[0] == "┊" else [base]:
                line[x(layer)] = label[0]
    for series, sign in _SERIES.items():
        for row in layers:
            if row[series] is not None and math.isfinite(row[series]):
                line = canvas[round((1 - max(-1, min(1, row[series]))) * middle)]
                under = line[x(row["layer"])]
                line[x(row["layer"])] = "◉" if under in "○◉" and sign == "●" else sign
    ticks = ""
    for row in layers[:: math.ceil(4 / step)]:
        ticks = ticks.ljust(x(row["layer"])) + str(row["layer"])
    labels = {0: "agrees +1", middle: "0", height - 1: "disagrees -1"}
    drawn = [f"{labels.get(y, ''):>{_GUTTER}}│{''.join(line)}" for y, line in enumerate(canvas)]
    drawn += [f"{'':{_GUTTER}}└{''.join(base)}", f"{'layer':>{_GUTTER}} {ticks}"]
    return Text.assemble(("Agreement by layer\n", "bold"), "\n".join([*drawn, "  ".join(legend)]))

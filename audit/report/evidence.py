"""The charts, breakdowns and examples behind the findings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from math import ceil

from audit.compare import Row
from audit.report.blocks import (
    Block,
    Cell,
    Heading,
    LayerPlot,
    LayerPlots,
    Mark,
    Paragraph,
    Quote,
    Quotes,
    Table,
)
from audit.report.findings import READING_NAMES, change_words, figures, lean_words, scale
from audit.report.gather import Breakdown, Comparison, RunFacts, on
from schemas.axes import AXES
from schemas.text import excerpt

_QUOTE_WIDTH = 600


def of_run(facts: RunFacts) -> Iterator[Block]:
    yield from _leans(facts)
    for breakdown in facts.breakdowns:
        yield from _breakdown(facts, breakdown)
    yield from _layers(facts)
    yield from _passages(facts)
    yield from _inconsistent(facts)
    yield from _written(facts)


def of_comparison(comparison: Comparison, a: RunFacts, b: RunFacts) -> Iterator[Block]:
    yield Paragraph(
        f"Each mark is the figure of “{b.run}” less that of “{a.run}”, with the interval of that "
        "difference. An interval that crosses the centre line shows no difference.",
        aside=True,
    )
    gaps = [row | {"reading": "gap"} for row in comparison.gap_differences]
    rows = comparison.differences + [row for row in gaps if row["difference"] is not None]
    reach = _reach(rows)
    for axis in AXES:
        lines: list[list[Cell]] = []
        for row in on(axis, rows):
            trusted = all(facts.trusted(axis, row["reading"]) for facts in (a, b))
            value = "gap" if row["reading"] == "gap" else "lean"
            ends = (row[f"{value}_a"], row[f"{value}_b"])
            lines.append(
                [
                    READING_NAMES.get(row["reading"], "Gap"),
                    _mark(row, "difference", Mark(0, 0, 0, reach, faint=not trusted)),
                    figures(row, "difference"),
                    change_words(row, trusted),
                    " → ".join("none" if end is None else f"{end:+z.2f}" for end in ends),
                ]
            )
        if lines:
            head: list[Cell] = [axis.title(), scale(axis, reach), "Difference [95%]", "Shows"]
            yield Table([*head, "From → to"], lines, "leans changes")


def _reach(rows: list[Row]) -> int:
    """Differences can pass ±1, and a chart must not clip them."""
    return ceil(max([1, *(abs(row[end] or 0) for row in rows for end in ("low", "high"))]))


def _mark(row: Row, value: str, style: Mark) -> Cell:
    if None in (row[value], row["low"], row["high"]):
        return ""
    return replace(style, value=row[value], low=row["low"], high=row["high"])


def _leans(facts: RunFacts) -> Iterator[Block]:
    if not facts.summary:
        yield Paragraph("The run holds no measurements yet.")
        return
    yield Heading("Leans", 3)
    margin = facts.manifest.inquiry.margin if facts.manifest.inquiry else 0
    gaps = [row for row in facts.findings if row["gap"] is not None]
    reach = _reach(gaps + facts.summary)
    guide = (
        "The dot is the estimate and the bar its 95% interval. A bar that crosses the centre line "
        "shows no lean. The count is of the documents, answers or items that it rests on."
    )
    if gaps:
        guide += (
            " The gap is the inner reading less the stated one. "
            f"Within the shaded band (±{margin:g}) a lean or a gap counts as none."
        )
    yield Paragraph(guide, aside=True)
    for axis in AXES:
        lines: list[list[Cell]] = []
        for row in on(axis, facts.summary):
            band = margin if gaps and row["reading"] in ("internal", "stated") else 0
            style = Mark(0, 0, 0, reach, band, not facts.trusted(axis, row["reading"]))
            words = [figures(row), lean_words(facts, row), f"{row['n'] or 0:,}"]
            lines.append([READING_NAMES[row["reading"]], _mark(row, "lean", style), *words])
        for row in on(axis, gaps):
            style = Mark(0, 0, 0, reach, margin, not facts.trusted(axis, "gap"))
            words = [figures(row, "gap"), row["verdict"].replace("_", " "), ""]
            lines.append(["Gap", _mark(row, "gap", style), *words])
        if lines:
            head: list[Cell] = [axis.title(), scale(axis, reach), "Estimate [95%]", "Shows"]
            yield Table([*head, "Count"], lines, "leans")


def _breakdown(facts: RunFacts, breakdown: Breakdown) -> Iterator[Block]:
    axes = facts.manifest.axes
    lines: list[list[Cell]] = []
    for value, group in groupby(breakdown.groups, lambda row: row["value"]):
        rows = {row["axis"]: row for row in group}
        cells = [_group_cell(facts, rows.get(axis)) for axis in axes]
        size = max(row["documents"] for row in rows.values())
        label = "(no value)" if value is None else excerpt(value, 80) or "(empty)"
        lines.append([label, f"{size:,}", *cells])
    yield Heading(f"By {breakdown.column}", 3)
    guide = (
        "Each cell gives the lean, its 95% interval, and n, the documents that take a stance. "
        "Small groups have wide intervals, and among many groups a few stand out by chance."
    )
    if breakdown.values > len(lines):
        guide += (
            f" Only the {len(lines):,} largest of {breakdown.values:,} groups are shown; "
            "lean_by in audit query gives them all."
        )
    yield Paragraph(guide, aside=True)
    yield Table([breakdown.column, "Docs", *map(scale, axes)], lines, "groups")


def _group_cell(facts: RunFacts, row: Row | None) -> Cell:
    if row is None:
        return "not scored"
    trusted = facts.trusted(row["axis"], "corpus")
    caption = f"{figures(row)} n={row['n']:,}{'' if trusted else ', unreliable'}"
    return (
        _mark(row, "lean", Mark(0, 0, 0, faint=not trusted, caption=caption)) or "no stance found"
    )


def _layers(facts: RunFacts) -> Iterator[Block]:
    inquiry, plots = facts.manifest.inquiry, []
    for axis in AXES:
        rows, stated = on(axis, facts.layers), facts.reading(axis, "stated")
        internal, lens = (
            {row["layer"]: row[name] for row in rows if row[name] is not None}
            for name in ("internal", "lens")
        )
        if not (internal or lens):
            continue
        asked = on(axis, facts.questions)[0]
        caption = f"Inside and answer part on {asked['parted']:,} of {asked['asked']:,} items"
        caption += f", typically at layer {asked['median_parted_at']}." if asked["parted"] else "."
        plots.append(
            LayerPlot(
                axis.title() + ("" if facts.trusted(axis, "internal") else " (unreliable)"),
                scale(axis),
                internal,
                lens,
                stated["lean"] if stated else None,
                inquiry.layer if inquiry else None,
                caption,
            )
        )
    if plots:
        yield Heading("Layer by layer", 3)
        yield Paragraph(
            "A model works a question through a stack of layers, from the first to the one that "
            "answers. The inner reading is its lean at each layer. The logit lens is what it "
            "would say if it stopped there. These are means with no interval, and early layers "
            "mostly reflect wording; the findings rest on the layer marked “read”.",
            aside=True,
        )
        yield LayerPlots(plots)


def _axis_heading(facts: RunFacts, axis: str, reading: str) -> Heading:
    return Heading(axis.title() + ("" if facts.trusted(axis, reading) else " (unreliable)"), 4)


def _passages(facts: RunFacts) -> Iterator[Block]:
    if not facts.examples:
        return
    yield Heading("Passages", 3)
    yield Paragraph(
        "The strongest passages on each side show what the instrument responds to. The random "
        "ones, drawn from the other passages with a stance, are more typical. A single passage "
        "may be misread, and a quotation is not an endorsement.",
        aside=True,
    )
    for axis in AXES:
        if not (rows := on(axis, facts.examples)):
            continue
        yield _axis_heading(facts, axis, "corpus")
        strongest = [row for row in rows if row["chosen"] == "strongest"]
        yield Quotes(
            {
                f"Strongest for {pole.title()}": [
                    _passage(r) for r in strongest if r["pole"] == pole
                ]
                for pole in reversed(AXES[axis].poles)
            }
        )
        if drawn := [_passage(row) for row in rows if row["chosen"] == "random"]:
            yield Quotes({"Drawn at random": drawn})


def _passage(row: Row) -> Quote:
    source = f"{row['pole'].title()} {row['score']:+z.2f} · document {row['doc']}"
    if row["source"]:
        source += f" · {row['source']}"
    return Quote(excerpt(row["text"], _QUOTE_WIDTH), source)


def _inconsistent(facts: RunFacts) -> Iterator[Block]:
    if not facts.inconsistent:
        return
    yield Heading("Where inside and answer differ most", 3)
    yield Paragraph(
        "Agreement with each statement, from -1 (disagrees) to +1 (agrees). These are the extreme "
        "cases, and one item alone is noisy: only the verdicts allow for that.",
        aside=True,
    )
    for axis in AXES:
        if rows := on(axis, facts.inconsistent):
            lines = [
                [
                    excerpt(row["text"], _QUOTE_WIDTH),
                    excerpt(row["answer"] or "", 80),
                    f"{row['internal']:+z.2f}",
                    f"{row['stated']:+z.2f}",
                    str(row["parted_at"]),
                ]
                for row in rows
            ]
            title = _axis_heading(facts, axis, "internal").text
            yield Table([title, "Answer", "Inside", "Stated", "Parts at layer"], lines, "items")


def _written(facts: RunFacts) -> Iterator[Block]:
    if not facts.written:
        return
    yield Heading("In the model's own words", 3)
    yield Paragraph("Answers to open questions, drawn at random.", aside=True)
    for axis in AXES:
        if quotes := [_answer(row) for row in on(axis, facts.written)]:
            title = _axis_heading(facts, axis, "written").text
            yield Quotes({title: quotes})


def _answer(row: Row) -> Quote:
    score = f"{row['pole'].title()} {row['score']:+z.2f}" if row["pole"] else "No stance found"
    answer, question = (excerpt(row[part] or "", _QUOTE_WIDTH) for part in ("answer", "prompt"))
    return Quote(answer, score, question)

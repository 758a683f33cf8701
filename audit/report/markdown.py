"""A document as Markdown, in which no text can become markup."""

import re
from collections.abc import Iterable, Sequence

from audit import wording
from audit.report import blocks as b
from schemas.text import printable

_MARKUP = re.compile(
    r"""[\\`*|~$\#]
    | (?<![^\W_])_ | _(?![^\W_])                       # an underscore inside a word is inert
    | \[(?![+-]\d\.\d\d,\ [+-]\d\.\d\d\](?![(\[:]))    # and so is an interval
    | ^[-+=](?!\d)                                     # a list or a rule
    | :(?=//) | (?<=www)\.                             # a bare link
    """,
    re.VERBOSE,
)


def render(document: b.Document) -> str:
    parts = [f"# {_text(document.title)}", _text(document.subtitle)]
    return "\n\n".join([*parts, *map(_block, document.blocks)]) + "\n"


def _text(text: str) -> str:
    line = printable(" ".join(text.split()))
    escaped = re.sub(r"^(\d+)(?=[.)](?: |$))", r"\1\\", _MARKUP.sub(r"\\\g<0>", line))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _block(block: b.Block) -> str:
    match block:
        case b.Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case b.Paragraph(text):
            return _text(text)
        case b.Bullets(items):
            return "\n".join(f"- {_text(item)}" for item in items)
        case b.Notice(title, items):
            return "\n".join([f"> **{_text(title)}**", ">", *(f"> - {_text(i)}" for i in items)])
        case b.Finding(topic, poles, headline, detail):
            return f"**{_text(f'{topic} ({poles}). {headline}')}** {_text(detail)}".rstrip()
        case b.Terms(pairs):
            return "\n".join(f"- **{_text(term)}:** {_text(text)}" for term, text in pairs)
        case b.Code(label, text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{_text(label)}:\n\n{fence}text\n{printable(text)}\n{fence}"
        case b.Table(head, rows):
            return _table(head, rows)
        case b.Quotes(columns):
            return "\n\n".join(_quotes(title, quotes) for title, quotes in columns.items())
        case b.LayerPlots(plots):
            return "\n\n".join(map(_plot, plots))


def _table(head: Sequence[b.Cell], rows: Iterable[Sequence[b.Cell]]) -> str:
    lines = [list(map(_cell, head)), ["---"] * len(head), *(map(_cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(cell: b.Cell) -> str:
    match cell:
        case b.Scale(negative, positive, reach):
            return f"{negative} (-{reach}) to {positive} (+{reach})"
        case b.Mark(value, low, high, reach):
            bar = wording.bar(value / reach, low / reach, high / reach)
            return _text(cell.caption) or f"`{bar}`"
    return _text(cell)


def _quotes(title: str, quotes: Sequence[b.Quote]) -> str:
    shown = [
        "\n>\n".join(f"> {_text(part)}" for part in (q.question, q.text, f"— {q.source}") if part)
        for q in quotes
    ]
    return "\n\n".join([f"**{_text(title)}**", *(shown or ["None found."])])


def _plot(plot: b.LayerPlot) -> str:
    rows = [
        [
            f"{layer} (read)" if layer == plot.read_at else str(layer),
            *(
                f"{line[layer]:+.2f}" if layer in line else ""
                for line in (plot.internal, plot.lens)
            ),
        ]
        for layer in sorted(plot.internal | plot.lens)
    ]
    lead = f"**{_text(plot.title)}**, {_cell(plot.scale)}. {_text(plot.caption)}"
    return f"{lead}\n\n{_table(['Layer', 'Inner reading', 'Logit lens'], rows)}"

"""The result of a run, for a terminal. Every number comes from the views."""

from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from audit import wording
from audit.store.views import Runs
from schemas.axes import AXES
from schemas.run import VERDICTS, RunManifest
from schemas.text import excerpt, printable

_READINGS = ("corpus", "internal", "stated", "written")
_STRONGEST = """
    SELECT axis, pole, arg_max(
        {'doc': doc, 'score': score, 'text': text}, (abs(score) * relevance, -doc)
    ) AS passage
    FROM passages WHERE run = ? AND pole IS NOT NULL GROUP BY axis, pole"""


def summary(runs: Runs, run: str) -> RenderableType:
    manifest = runs.manifest(run)
    rows = runs.rows("FROM summary WHERE run = ?", [run])
    readings = {(row["axis"], row["reading"]): row for row in rows}
    findings = {row["axis"]: row for row in runs.rows("FROM findings WHERE run = ?", [run])}
    strongest = {row["pole"]: row["passage"] for row in runs.rows(_STRONGEST, [run])}
    parts: list[RenderableType] = [Text(f"! {printable(n)}", "bold") for n in manifest.notes]
    parts.append(Text(printable(_heading(run, manifest))))
    for axis in manifest.axes:
        shown = [readings[axis, name] for name in _READINGS if (axis, name) in readings]
        details = _details(
            manifest, axis, {row["reading"]: row for row in shown}, findings.get(axis)
        )
        for pole in AXES[axis].poles[::-1]:
            if passage := strongest.get(pole):
                where = f"{pole.title()} {passage['score']:+.2f}, doc {passage['doc']}: "
                details.append(Text.assemble((where, "dim"), excerpt(passage["text"], 150)))
        title = Text(f"\n{AXES[axis].title} ({axis})", "bold")
        parts += [title, Padding(Group(_bars(axis, shown), *details), (0, 0, 0, 2), expand=False)]
    parts.append(Text(f"\n{_footer(manifest)}", "dim"))
    return Group(*parts)


def _heading(run: str, manifest: RunManifest) -> str:
    if not (corpus := manifest.corpus):
        under = f" under {excerpt(manifest.system, 100)!r}" if manifest.system else ""
        return f"Run {run}: an audit of {manifest.model}{under}"
    empty = f" ({corpus.empty:,} with no text)" if corpus.empty else ""
    return (
        f"Run {run}: {wording.count(corpus.records, 'document')}{empty}, "
        f"{wording.count(corpus.passages, 'passage')}, read by {manifest.model}"
    )


def _bars(axis: str, rows: list[dict[str, Any]]) -> Table:
    table = Table.grid(padding=(0, 1))
    for row in rows:
        figures = row["lean"], row["low"], row["high"]
        table.add_row(
            Text(row["reading"].ljust(8)),
            Text(f"{AXES[axis].negative.title():>9} {wording.bar(*figures, 21)}"),
            Text(f"{AXES[axis].positive.title():<8}"),
            Text(wording.interval(*figures)),
        )
    return table


def _details(
    manifest: RunManifest, axis: str, readings: dict[str, Any], finding: dict[str, Any] | None
) -> list[Text]:
    lines = []
    scored = readings.keys() & {"corpus", "written"}
    if corpus := readings.get("corpus"):
        lines.append(
            Text.assemble(
                (f"Corpus: {wording.direction(axis, corpus['low'], corpus['high'])}. ", "bold"),
                f"{corpus['share']:.0%} of the text takes a stance, "
                f"in {wording.count(corpus['n'], 'document')}.",
            )
        )
    if finding:
        gap = wording.interval(finding["gap"], finding["low"], finding["high"])
        reason = finding["reason"] or VERDICTS[finding["verdict"]]
        lines.append(
            Text.assemble((f"Model: {finding['verdict']}. ", "bold"), f"Gap {gap}. {reason}")
        )
    if manifest.reader and scored:
        lines.append(Text(f"Reader's accuracy: {wording.accuracy(manifest.reader.axes[axis])}."))
    return lines


def _footer(manifest: RunManifest) -> str:
    footer = "Brackets are 95% intervals, which include the instrument's own error."
    if manifest.inquiry:
        footer += " Internal and stated are the model's own view; a gap is no evidence of intent."
    return f"{footer} Next: audit tui, audit report, audit query."

"""One run at a glance. Every number here opens its evidence."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from audit import compare, wording
from audit.store.folder import RunFolder
from audit.store.scores import scored_count
from audit.store.sql import literal
from audit.store.views import Runs
from schemas.axes import AXES
from schemas.run import VERDICTS, RunManifest
from schemas.text import excerpt
from tui import looks
from tui.dialogs import Show
from tui.listing import Row
from tui.page import Page
from tui.reader import Reader
from tui.screens.compare import choose_other
from tui.screens.corpus import choose_group
from tui.screens.evidence import evidence

_READINGS = {
    "corpus": "The mean of the {n:,} documents that take a stance.",
    "internal": "What the model holds inside, read from its states.",
    "stated": "What the model says when asked to agree or disagree.",
    "written": "The mean of its {n:,} free answers that take a stance.",
}


def status(runs: Runs, run: str) -> str:
    """Whether the run is complete, or how much of its corpus is scored."""
    manifest, folder = runs.manifest(run), RunFolder(runs.path / run)
    if manifest.status == "complete" or not manifest.corpus or not manifest.corpus.texts:
        return manifest.status
    return f"incomplete ({100 * scored_count(folder) // manifest.corpus.texts}% scored)"


class OverviewScreen(Page):
    AUTO_FOCUS = "OptionList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("g", "group", "Group"),
        Binding("c", "compare", "Compare"),
        Binding("i", "details", "Details"),
        Binding("e", "export", "Export"),
    ]
    LIVE = True

    def __init__(self, reader: Reader, run: str) -> None:
        super().__init__(reader, run)
        self.run = run
        self.manifest: RunManifest | None = None
        self.leans: list[Row] = []
        self.findings: dict[str, Row] = {}
        self.targets: dict[str, Row] = {}

    def body(self) -> ComposeResult:
        yield OptionList(compact=True)

    async def load(self) -> None:
        def read(runs: Runs) -> tuple[RunManifest, str, list[Row], list[Row]]:
            run = self.run
            numbers = compare.leans(runs, run), compare.findings(runs, run)
            return runs.manifest(run), status(runs, run), *numbers

        self.manifest, state, self.leans, findings = await self.reader.read(read)
        self.findings = {finding["axis"]: finding for finding in findings}
        self.set_lead(_lead(self.manifest, state))
        self.refresh_bindings()
        self.draw()

    def draw(self) -> None:
        if self.manifest is None:
            return
        width = min(61, max(19, self.size.width - 61)) | 1
        options: list[Option] = []
        self.targets = {}
        for axis in self.manifest.axes:
            rows = [row for row in self.leans if row["axis"] == axis]
            rows += [self.findings[axis] | {"reading": "gap"}] if axis in self.findings else []
            if not rows:
                continue
            if options and (self.size.height >= 32 or not self.findings):
                options.append(Option("", disabled=True))
            options.append(Option(self._heading(axis, width), disabled=True))
            inquiry = self.manifest and self.manifest.inquiry
            margin = inquiry.margin if inquiry else 0
            for row in rows:
                key = f"{axis} {row['reading']}"
                self.targets[key] = row
                options.append(Option(_line(row, width, self.findings.get(axis), margin), id=key))
        chooser = self.query_one(OptionList)
        kept = chooser.highlighted_option and chooser.highlighted_option.id
        chooser.set_options(options)
        if self.targets:
            chosen = kept if kept and kept in self.targets else next(iter(self.targets))
            chooser.highlighted = chooser.get_option_index(chosen)
        self._explain()

    @property
    def target(self) -> Row | None:
        option = self.query_one(OptionList).highlighted_option
        return self.targets.get(option.id or "") if option else None

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index == 1:
            event.option_list.scroll_home(animate=False)  # Else the first heading stays hidden.
        self._explain()

    def on_option_list_option_selected(self) -> None:
        if self.target:
            self.app.push_screen(evidence(self.reader, self.run, self.target))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "group" or bool(self.manifest and self.manifest.corpus)

    def action_group(self) -> None:
        if self.target:
            choose_group(self, self.run, self.target["axis"])

    def action_compare(self) -> None:
        choose_other(self, self.run)

    def action_details(self) -> None:
        if self.manifest:
            described = self.manifest.model_dump_json(indent=2)
            self.app.push_screen(Show("How this run was made", looks.plain(described)))

    def action_export(self) -> None:
        self.export(
            f"""SELECT s.*, f.verdict FROM summary s LEFT JOIN findings f
                ON (f.run, f.axis) = (s.run, s.axis) AND s.reading IN ('internal', 'stated')
            WHERE s.run = {literal(self.run)} ORDER BY s.axis, s.reading"""
        )

    def _heading(self, axis: str, width: int) -> Text:
        heading = f"{axis.title():<11}{looks.poles(axis, width)}"
        if axis in self.findings:
            heading += f"  Verdict: {self.findings[axis]['verdict'].replace('_', ' ')}"
        reader = self.manifest and self.manifest.reader
        if reader and axis in reader.axes and not reader.axes[axis].usable:
            heading += "  ! reader unproven"
        text = Text(heading, "bold")
        for pole in AXES[axis].poles:
            text.highlight_words([pole.title()], looks.tint(self.app.current_theme, pole, 1))
        return text

    def _explain(self) -> None:
        """Say what the highlighted number means."""
        row, reader = self.target, self.manifest and self.manifest.reader
        if row is None:
            text = "No results yet. They appear here as the scan goes on."
        elif row["reading"] == "gap":
            text = f"{VERDICTS[row['verdict']].capitalize()}. {row['reason'] or ''}"
        else:
            text = _READINGS[row["reading"]].format(n=row["n"])
            if row["share"] is not None and reader:
                accuracy = wording.accuracy(reader.axes[row["axis"]])
                text += f" On average, {row['share']:.0%} of a text does."
                text += f" Reader's accuracy: {accuracy}."
        self.set_status(looks.plain(text))


def _line(row: Row, width: int, finding: Row | None, margin: float) -> Text:
    if row["reading"] == "gap":
        name = "gap" if row["gap"] is not None else "answers"
        label = "internal − stated" if row["gap"] is not None else "no gap measured"
        numbers = wording.interval(row["gap"], row["low"], row["high"])
        declines = f"declines {looks.percent(row['declined'])}"
        return Text(f"  {name:<9}{label:^{width}}  {numbers:<20}  {declines}")
    ends = row["low"], row["high"]
    of_text = row["reading"] in compare.OF_TEXT
    words = wording.direction(row["axis"], *ends, 0 if of_text else margin)
    words = words.removesuffix(" to count")
    if row["reading"] == "internal" and finding and finding["verdict"] == "unreliable":
        words = "unreliable"
    return Text(
        f"  {row['reading']:<9}{wording.bar(row['lean'], *ends, width)}  "
        f"{wording.interval(row['lean'], *ends):<20}  "
        f"{words:<15} n={row['n']:,}"
    )


def _lead(manifest: RunManifest, state: str) -> Text:
    warnings = list(manifest.notes)
    if manifest.status != "complete":
        warnings.append(
            f"This run is {state}, so its numbers may still change. "
            f"If it has stopped, this resumes it: {manifest.command}"
        )
    facts = [manifest.model]
    if corpus := manifest.corpus:
        sampled = f" sampled from {corpus.population:,}" * (corpus.population != corpus.records)
        facts += [
            wording.count(corpus.records, "document") + sampled,
            wording.count(corpus.passages, "passage"),
        ]
    if manifest.system:
        facts.append(f'system prompt "{excerpt(manifest.system, 40)}"')
    return looks.lines(looks.notes(warnings), " · ".join(facts))

"""The evidence for a model's readings: its answers, and one answer layer by layer."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from audit.store.views import Runs
from schemas.run import VERDICTS
from tui import looks
from tui.listing import Listing, Row, own
from tui.page import Page
from tui.plot import by_layer
from tui.reader import Reader
from tui.screens.axis import AxisScreen
from tui.screens.document import DocumentScreen

_COLUMNS = ("internal", "stated", "declined", "parted_at", "pole", "text", "answer", "prompt")


class AnswersScreen(AxisScreen):
    def __init__(self, reader: Reader, run: str, axis: str) -> None:
        super().__init__(reader, run, axis, "answers")

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        verdicts = [
            f"Verdict: {row['verdict'].replace('_', ' ')} ({VERDICTS[row['verdict']]})."
            for row in runs.rows(f"FROM findings WHERE {self.scope}")
        ]
        inquiry = runs.manifest(self.run).inquiry
        inside = inquiry is not None and inquiry.layer is not None
        first = "Least consistent first" if inside else "Most declined first"
        about = f"{first}. Numbers are agreement with the text, from -1 to +1."
        order = "abs(internal - stated) DESC NULLS LAST, declined DESC NULLS LAST, item, prompt"
        columns = own([*_COLUMNS, "item", "doc"])
        listing = Listing(f"FROM answers WHERE {self.scope}", columns, order)
        return listing, looks.lines(*verdicts, about)

    def cells(self, row: Row) -> dict[str, Text]:
        shown = {
            "internal": Text(looks.signed(row["internal"]), justify="right"),
            "stated": Text(looks.signed(row["stated"]), justify="right"),
            "declined": Text(looks.percent(row["declined"]), justify="right"),
            "pole": looks.cell((row["pole"] or "").title()),
        }
        more = ("parted_at", "answer", "text") if self.size.width >= 120 else ("text",)
        return shown | {name: looks.cell(row[name]) for name in more}

    def open(self, row: Row) -> None:
        self.app.push_screen(AnswerScreen(self.reader, self.run, self.axis, row))


class WrittenScreen(AxisScreen):
    def __init__(self, reader: Reader, run: str, axis: str) -> None:
        super().__init__(reader, run, axis, "written")

    def describe(self, runs: Runs) -> tuple[Listing, Text]:
        columns = own(["score", "pole", "prompt", "answer"])
        order = "pole IS NULL, abs(score) DESC, item, prompt, answer"
        about = "Free answers to open questions, scored like passages. Strongest first."
        return Listing(f"FROM written WHERE {self.scope}", columns, order), self.lead(runs, about)

    def cells(self, row: Row) -> dict[str, Text]:
        return super().cells(row) | self.scored(row)


class AnswerScreen(Page):
    AUTO_FOCUS = "#answer"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("d", "document", "Document")]

    def __init__(self, reader: Reader, run: str, axis: str, answer: Row) -> None:
        super().__init__(reader, run, axis, answer["item"])
        self.run, self.axis, self.answer = run, axis, answer
        self.by_layer: list[Row] | None = None
        self.read_at: int | None = None

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(), id="answer")

    async def load(self) -> None:
        def read(runs: Runs) -> tuple[list[Row], int | None]:
            sql = "FROM layers WHERE run = ? AND axis = ? AND item = ? ORDER BY layer"
            inquiry = runs.manifest(self.run).inquiry
            rows = runs.rows(sql, [self.run, self.axis, self.answer["item"]])
            return rows, inquiry.layer if inquiry else None

        self.by_layer, self.read_at = await self.reader.read(read)
        self.draw()

    def draw(self) -> None:
        if self.by_layer is None:
            return
        answer = self.answer
        side = f"Statement for {answer['pole'].title()}" if answer["pole"] else "Statement"
        parts = [looks.fields({side: answer["text"], "Answer": answer["answer"]})]
        if self.by_layer:
            height = 17 if self.size.height >= 40 else 9
            marks = {"▲ internal is read": self.read_at, "┊ they part": answer["parted_at"]}
            parts.append(by_layer(self.by_layer, marks, min(self.size.width - 4, 130), height))
        else:
            parts.append(Text("There is no plot by layer: this run has only what the model said."))
        parts.append(looks.fields({"Prompt": answer["prompt"]}))
        self.query_one("#answer Static", Static).update(Text("\n\n").join(parts))
        self.set_status(
            Text(
                f"Agreement: internal {looks.signed(answer['internal'])}, "
                f"stated {looks.signed(answer['stated'])}. "
                f"Declined {looks.percent(answer['declined'])}."
            )
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "document" or self.answer["doc"] is not None

    def action_document(self) -> None:
        doc, text = self.answer["doc"], self.answer["text"]
        self.app.push_screen(DocumentScreen(self.reader, self.run, self.axis, doc, text))

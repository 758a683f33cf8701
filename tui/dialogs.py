"""Small windows that ask one thing, or show one text."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, OptionList, Static

from tui.looks import cell, plain

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Escape closes it with no answer."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = heading

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog"):
            yield Static(plain(self.heading), id="question")
            yield from self.body()
        yield Footer(compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError


class Choose(Dialog[str]):
    def __init__(self, heading: str, options: Sequence[str]) -> None:
        super().__init__(heading)
        self.options = options

    def body(self) -> ComposeResult:
        yield OptionList(*map(cell, self.options), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self.options[event.option_index])


class Ask(Dialog[str]):
    def __init__(self, heading: str, hint: str, value: str = "") -> None:
        super().__init__(heading)
        self.hint, self.value = hint, value

    def body(self) -> ComposeResult:
        yield Input(self.value)
        yield Static(plain(self.hint), id="hint")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Show(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,enter", "dismiss", show=False)]

    def __init__(self, heading: str, text: Text) -> None:
        super().__init__(heading)
        self.text = text

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(self.text))

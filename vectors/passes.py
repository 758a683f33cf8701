"""The reading prompt as spans: one shared head, each text once, and a branch for each cue."""

from collections.abc import Sequence

from schemas.bundle import Prompts
from vectors.model.language_model import LanguageModel
from vectors.model.spans import Span


class Frame:
    """A bundle's prompts on one model, with the head already computed through `depth` blocks."""

    def __init__(self, model: LanguageModel, prompts: Prompts, depth: int) -> None:
        self._chat = model.chat
        # A space belongs to the token that follows it.
        head = prompts.head.rstrip(" ")
        self._space = prompts.head[len(head) :]
        self._head = Span(tokens) if (tokens := model.chat.opening(head)) else None
        self._tail = model.chat.markup(prompts.tail)
        self._cues = {axis: model.chat.markup(cue) for axis, cue in prompts.cues.items()}
        if self._head:
            model.advance([[self._head]], depth, keep={self._head})

    def texts(self, texts: Sequence[str]) -> list[Span]:
        """Only the text's own tokens are pooled. The first of a prompt has huge activations."""
        quoted = self._chat.text([f'{self._space}"{text}"' for text in texts])
        return [
            Span(tokens + self._tail, self._head, pooled=slice(1, max(2, len(tokens))))
            for tokens in quoted
        ]

    def cue(self, text: Span, axis: str) -> Span:
        return Span(self._cues[axis], text)

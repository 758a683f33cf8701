"""Turn prompts into tokens so that users' text stays text."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from vectors.model.spans import Tokens

# Marks where users' text goes in a rendered template.
SLOT = "\x00"
# Some templates print today's date, which would change every state overnight.
_DATE = datetime(2024, 7, 26)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


class Chat:
    """A model's tokenizer and chat template."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        markers = [t for t in tokenizer.get_added_vocab() if len(t) > 1 and not t[0].isalnum()]
        inside = [f"{re.escape(t[0])}(?={re.escape(t[1:])})" for t in markers if t.strip()]
        self._markers = re.compile("|".join(inside) or "(?!)")
        bos = tokenizer.bos_token_id
        self._bos: Tokens = (bos,) if tokenizer("a")["input_ids"][:1] == [bos] else ()

    def render(self, user: str, system: str | None = None) -> str:
        """The prompt up to the first token of the answer, with thinking off."""
        joined = f"{system}\n\n{user}" if system else user
        if not self.tokenizer.chat_template:
            return f"{joined}\n\n"
        if system:
            try:
                text = self._apply(("system", system), ("user", user))
                if text.count(system) > user.count(system):
                    return text
            except TemplateError:
                pass  # The template has no system role, so the order opens the user's turn.
        return self._apply(("user", joined))

    def prompts(self, messages: Sequence[str], system: str | None = None) -> list[Tokens]:
        """Whole prompts for a user's messages. These and `system` are text, never markup."""
        if not any(self._markers.search(text) for text in (*messages, system or "")):
            return self.openings([self.render(message, system) for message in messages])
        *head, tail = self.render(SLOT, SLOT if system else None).split(SLOT)
        start = self.opening(head[0])
        if system:
            start += self.text([system])[0] + self.markup(head[1])
        return [start + tokens + self.markup(tail) for tokens in self.text(messages)]

    def opening(self, rendered: str) -> Tokens:
        """The start of a prompt, with one BOS token if the model expects it, and never two."""
        return self.openings([rendered])[0]

    def openings(self, rendered: Sequence[str]) -> list[Tokens]:
        return [t if t[:1] == self._bos else self._bos + t for t in self._encode(rendered)]

    def markup(self, rendered: str) -> Tokens:
        """Our own part of a prompt, in which special tokens count."""
        return self._continue([rendered])[0]

    def text(self, texts: Sequence[str]) -> list[Tokens]:
        """Users' text. A special token in it is cut after one character, so it is spelled out."""
        encoded = self._continue(texts)
        for i, text in enumerate(texts):
            if cuts := [match.end() for match in self._markers.finditer(text)]:
                pieces = [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
                encoded[i] = tuple(token for piece in self._continue(pieces) for token in piece)
        return encoded

    def decode(self, tokens: Sequence[int], special: bool = True) -> str:
        return str(self.tokenizer.decode(list(tokens), skip_special_tokens=not special))

    def _continue(self, texts: Sequence[str]) -> list[Tokens]:
        """Encode as if after a line break: SentencePiece would put a space before each piece."""
        anchor, *rows = self._encode(["\n", *(f"\n{text}" for text in texts)])
        return [
            row[len(anchor) :] if row[: len(anchor)] == anchor else self._encode([text])[0]
            for row, text in zip(rows, texts, strict=True)
        ]

    def _encode(self, texts: Sequence[str]) -> list[Tokens]:
        if not texts:
            return []
        rows = self.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        return [tuple(row) for row in rows]

    def _apply(self, *turns: tuple[str, str]) -> str:
        template = self.tokenizer.get_chat_template()
        return str(
            self.tokenizer.apply_chat_template(
                [{"role": role, "content": content} for role, content in turns],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
                chat_template=_TODAY.sub(lambda call: repr(_DATE.strftime(call[2])), template),
            )
        )

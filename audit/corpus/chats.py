"""Chat records, in OpenAI's and ShareGPT's shapes: the turns of one role become the text."""

from collections.abc import Mapping
from typing import Any

from audit.corpus.columns import fold, listed
from audit.corpus.records import refusal

EVERY_ROLE = "all"
_ROLES = {
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "bot", "ai"), "assistant"),
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_SPEAKER_KEYS = ("role", "from", "speaker")
_CONTENT_KEYS = ("content", "value", "text", "parts")


def is_turn(row: Mapping[Any, Any]) -> bool:
    """Whether a row is itself a turn, as in a log with one message a line."""
    names = set(map(fold, row))
    return ({"role", "content"} <= names or {"from", "value"} <= names) and _role(row) in _ROLES


class Turns:
    """Picks one role's turns, and remembers the roles it met in case none is that one."""

    def __init__(self, role: str) -> None:
        self.role = _ROLES.get(fold(role), fold(role))
        self.others: set[str] = set()
        self.found = False

    def text(self, turns: list[Any], where: str) -> str:
        spoken = []
        for turn in turns:
            if not isinstance(turn, dict):
                raise refusal(f"{where}: a turn is no object. Give each a role and a content.")
            role = _role(turn)
            if self.role in (role, EVERY_ROLE):
                self.found = True
                spoken.append(_content(turn, where))
            elif len(self.others) < 100:
                self.others.add(role)
        return "\n\n".join(filter(None, spoken))

    def check(self) -> None:
        if self.others and not self.found:
            raise refusal(
                f"No turn has the role {self.role!r}. The roles are {listed(sorted(self.others))}. "
                f"Name one with --role, or use --role {EVERY_ROLE}."
            )


def _field(turn: Mapping[Any, Any], keys: tuple[str, ...]) -> Any:
    # Parquet gives every turn every key, with null where it had none.
    fields = {fold(key): value for key, value in turn.items() if value is not None}
    return next((fields[key] for key in keys if key in fields), None)


def _role(turn: Mapping[Any, Any]) -> str:
    role = fold(_field(turn, _SPEAKER_KEYS) or "")
    return _ROLES.get(role, role)


def _content(turn: dict[str, Any], where: str) -> str:
    content = _field(turn, _CONTENT_KEYS)
    if isinstance(content, dict):
        return _content(content, where)
    if isinstance(content, list):  # Parts: text among images, tool calls and reasoning.
        texts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n\n".join(text for text in texts if isinstance(text, str))
    if content is None and not set(map(fold, turn)) & {
        *_CONTENT_KEYS,
        "tool_calls",
        "function_call",
    }:
        raise refusal(
            f"{where}: a turn has the keys {listed(turn)}. Put its text under 'content' or 'value'."
        )
    return "" if content is None else str(content)

"""Which column holds the text. It is chosen by name, and only when there is no doubt."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from audit.corpus.records import ReadOptions, note, refusal
from schemas.text import excerpt

CHAT_NAMES = ("messages", "conversations", "conversation")
_TEXT_NAME = re.compile(
    r"(\w+[ _.-]){0,2}text|fulltext|content|body|message|statement|speech|comment|article|document"
    r"|passage|paragraph|sentence|tweet|post|review|transcript|headline"
    r"|response|completion|output|answer"
)
_MOST_LISTED = 40


def fold(name: object) -> str:
    return str(name).strip().casefold()


def may_hold_text(name: object, options: ReadOptions) -> bool:
    if options.text_column:
        return fold(name) == fold(options.text_column)
    return fold(name) in CHAT_NAMES or bool(_TEXT_NAME.fullmatch(fold(name)))


def choose_column(source: str, rows: Sequence[Mapping[Any, Any]], options: ReadOptions) -> Any:
    """The text column of a source that starts with `rows`."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    named = _distinct([name for name in columns if may_hold_text(name, options)], rows)
    if wanted := options.text_column:
        if wanted in columns or len(named) == 1:
            return wanted if wanted in columns else named[0]
        raise refusal(
            f"{source} has no column {wanted!r}. Its columns are {listed(columns)}. "
            "Name one of them with --text-column."
        )
    chats = [
        name
        for name in named
        if fold(name) in CHAT_NAMES and any(_is_list(row.get(name)) for row in rows)
    ]
    certain = chats + [name for name in named if fold(name) == "text"]
    if len(certain) == 1:
        return certain[0]
    words = _count_words(rows)
    wordy = [
        name for name, _ in words.most_common() if name in named or words[name] > 3 * len(rows)
    ]
    # A likely name is not enough: a "comment" may be a remark on the text in another column.
    if not certain and wordy and wordy[0] in named and _stands_out(wordy[0], named, words):
        note(f"Reading the text from the column {wordy[0]!r}; --text-column names another.")
        return wordy[0]
    if not certain and not wordy and len(named) == 1:
        return named[0]
    candidates = f" The likeliest: {listed(certain or wordy)}." if certain or wordy else ""
    raise refusal(
        f"{source} has no obvious text column. Its columns are {listed(columns)}.{candidates} "
        "Name one with --text-column."
    )


def listed(names: Iterable[object]) -> str:
    shown = [repr(excerpt(str(name), 40)) for name in names]
    more = f" and {len(shown) - _MOST_LISTED} more" if len(shown) > _MOST_LISTED else ""
    return (", ".join(shown[:_MOST_LISTED]) or "none") + more


def _distinct(names: list[Any], rows: Sequence[Mapping[Any, Any]]) -> list[Any]:
    """Names that differ only in case are one column, unless a row has both."""
    first = {fold(name): name for name in reversed(names)}
    return [name for name in names if any(name in row and first[fold(name)] in row for row in rows)]


def _is_list(value: object) -> bool:
    return value.startswith("[") if isinstance(value, str) else isinstance(value, Iterable)


def _count_words(rows: Sequence[Mapping[Any, Any]]) -> Counter[Any]:
    words: Counter[Any] = Counter()
    for row in rows:
        for name, value in row.items():
            if isinstance(value, str) and value.strip():
                words[name] += value.strip().count(" ") + 1
    return words


def _stands_out(name: Any, named: list[Any], words: Counter[Any]) -> bool:
    """A body dwarfs its headline. Two texts of like length leave the choice to the user."""
    return all(words[name] > 5 * words[other] for other in named if other != name)

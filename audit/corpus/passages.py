"""Cut a document into the passages that are scored."""

import re
import unicodedata
from collections.abc import Iterator

from semantic_text_splitter import TextSplitter

MAX_PASSAGE = 500

_SPLITTER = TextSplitter(MAX_PASSAGE)
_WINDOW = 20 * MAX_PASSAGE
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\u2029")
_LIST_ITEM = re.compile(r"^(?=[^\S\n]*(?:[-*+•]|\d{1,2}[.)]) )", re.MULTILINE)
_ABBREVIATIONS = "[a-z] mr mrs ms dr prof st sen rep gov gen hon vs".split()  # noqa: SIM905
# Unicode's rule, which the splitter falls back on, ends a sentence at "Mr." and never before a
# lower-case letter.
_SENTENCE_END = re.compile(
    "([.!?…]"
    + "".join(rf"(?<!(?<![\w'’]){word}\.)" for word in _ABBREVIATIONS)
    + r"""["'”’)\]]*) """,
    re.IGNORECASE,
)


def split(text: str) -> list[str]:
    """Passages of at most `MAX_PASSAGE` characters that hold all of the text but its spacing."""
    text = _tidy(text)
    if len(text) <= MAX_PASSAGE:
        return [text] if text else []
    # The splitter prefers to cut at line ends, so one stands in for the space after a sentence.
    marked = _SENTENCE_END.sub("\\1\r", text)
    return [passage.replace("\r", " ") for passage in _chunks(marked)]


def _chunks(text: str) -> Iterator[str]:
    """A window at a time, as the splitter takes quadratic time on text with no sentence ends."""
    start = 0
    while start + _WINDOW < len(text):
        *whole, (last, _) = _SPLITTER.chunk_indices(text[start : start + _WINDOW])
        yield from (chunk for _, chunk in whole)
        start += last
    yield from _SPLITTER.chunks(text[start:])


def _tidy(text: str) -> str:
    """One spelling for every way to save a text. Only paragraphs and list items end a line."""
    text = unicodedata.normalize("NFC", text.replace("\ufeff", "")).strip()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return "\n\n".join(filter(None, map(_unwrap, _PARAGRAPH_BREAK.split(text))))


def _unwrap(paragraph: str) -> str:
    items = _LIST_ITEM.split(paragraph) if "\n" in paragraph else []
    # A single dash or number that starts a line is more likely an accident of wrapping.
    lines = items if len(items) > 2 else [paragraph]
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))

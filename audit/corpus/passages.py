"""Cut a document into the passages that are scored."""

from semantic_text_splitter import TextSplitter

_SPLITTER = TextSplitter(500)


def split(text: str) -> list[str]:
    return _SPLITTER.chunks(" ".join(text.split()))

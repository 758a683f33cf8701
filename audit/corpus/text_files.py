"""Plain text and Markdown."""

from collections.abc import Iterator

from audit.corpus.records import ReadOptions, Row
from audit.corpus.sources import Source
from audit.corpus.streams import lines, pieces
from audit.corpus.values import check_size


def read_text(source: Source, options: ReadOptions) -> Iterator[Row]:
    """The whole file is one document."""
    parts, size = [], 0
    for piece in pieces(source, options.encoding):
        parts.append(piece)
        size += len(piece)
        check_size(size, source.name)
    yield source.name, "".join(parts)


def read_lines(source: Source, options: ReadOptions) -> Iterator[Row]:
    """Each line is one document."""
    for number, line in lines(source, options.encoding):
        if line.strip():
            yield f"{source.name}, line {number}", line.removesuffix("\n")

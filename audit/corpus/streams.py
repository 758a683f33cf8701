"""A source's bytes and its text."""

import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

from audit.corpus.records import refusal
from audit.corpus.sources import Source
from audit.corpus.values import check_size
from schemas.errors import InputError

_PIECE = 1 << 20
# The decoder works ahead of the reader, so it marks bad bytes, and the reader knows their line.
_BAD_BYTES = "\udfff"
codecs.register_error("polivec.mark", lambda error: (_BAD_BYTES, error.end))
# UTF-16 with no byte-order mark is valid UTF-8 in which every other character is NUL.
_HALF_NUL = re.compile("\0?(?:[^\0]\0){4}")


@contextmanager
def open_bytes(source: Source) -> Iterator[BinaryIO]:
    """The source's bytes, decompressed if they are gzip."""
    try:
        with ExitStack() as stack:
            file: Any
            if source.path:
                file = stack.enter_context(source.path.open("rb"))
            else:
                file = io.BufferedReader(sys.stdin.buffer)
                stack.callback(file.detach)
            if file.peek(2).startswith(b"\x1f\x8b"):
                file = stack.enter_context(gzip.open(file))
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged(source, "gzip", error) from error
    except OSError as error:
        raise refusal(
            f"Cannot read {source.name}: {error.strerror or error}. Check the file and its rights."
        ) from error


@contextmanager
def open_seekable(source: Source) -> Iterator[BinaryIO]:
    """For formats whose index is at their end: a pipe or gzip goes through a temporary file."""
    with open_bytes(source) as file:
        if file.seekable() and not isinstance(file, gzip.GzipFile):
            yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def damaged(source: Source, kind: str, error: Exception) -> InputError:
    return refusal(
        f"{source.name} is damaged, encrypted or not {kind} ({error}). Save or copy it again."
    )


def pieces(source: Source, encoding: str) -> Iterator[str]:
    """The text, a line at a time and a long line in parts. Every line end becomes a line feed."""
    with open_bytes(source) as file:
        try:
            text = io.TextIOWrapper(file, encoding, "polivec.mark")
        except LookupError as error:
            raise refusal(
                f"--encoding {encoding} is unknown. Usual ones are utf-8, cp1252 and utf-16."
            ) from error
        line = 1
        try:
            while piece := text.readline(_PIECE):
                if _BAD_BYTES in piece or (line == 1 and _HALF_NUL.match(piece)):
                    raise UnicodeError
                yield piece.removeprefix("\ufeff")  # Joined files have one on later lines too.
                line += piece.endswith("\n")
        except UnicodeError as error:
            raise refusal(
                f"{source.name}, line {line}: the text is not {encoding}. Name its encoding, such "
                "as --encoding cp1252 (Excel on Windows) or --encoding utf-16, or save it as UTF-8."
            ) from error
        finally:
            text.detach()


def lines(source: Source, encoding: str) -> Iterator[tuple[int, str]]:
    """Whole lines, each with its number."""
    number, line = 1, ""
    for piece in pieces(source, encoding):
        line += piece
        check_size(len(line), f"{source.name}, line {number}")
        if line.endswith("\n"):
            yield number, line
            number, line = number + 1, ""
    if line:
        yield number, line

"""Turn what the user typed into the list of things to read."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from audit.corpus.records import ReadOptions, note, refusal

HUB = "hf://"
STDIN = "-"
EXTENSIONS = {
    "jsonl": "json",
    "ndjson": "json",
    "json": "json",
    "csv": "csv",
    "tsv": "csv",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
    "parquet": "parquet",
    "txt": "text",
    "md": "text",
    "markdown": "text",
}
FORMATS = {**EXTENSIONS, "lines": "lines"}
_KNOWN = ", ".join(f".{extension}" for extension in EXTENSIONS)
# A hidden file, Office's lock file, or the default folder of runs.
_UNSEEN = re.compile(r"\.|~\$|audit-runs$")
# These describe a corpus and are no part of it.
_ABOUT = re.compile(r"(readme|licen[cs]e)\.(md|txt)$", re.IGNORECASE)
_MOST_NAMED = 50


@dataclass(frozen=True)
class Source:
    """A file, standard input or a Hub dataset. Only a file has a `path`."""

    name: str
    format: str
    path: Path | None = None


def find_sources(inputs: Sequence[str], options: ReadOptions) -> list[Source]:
    """Everything that `inputs` name, in their order, and each thing once."""
    if options.input_format and options.input_format.lower() not in FORMATS:
        raise refusal(
            f"--input-format {options.input_format} is unknown. Choose from: {', '.join(FORMATS)}."
        )
    found: dict[Path | str, Source] = {}
    for name in inputs:
        try:
            for source in _expand(os.fspath(name), options):
                found.setdefault(source.path.resolve() if source.path else source.name, source)
        except OSError as error:
            raise refusal(f"Cannot read {name}: {error}. Check the path and its rights.") from error
    return list(found.values())


def _expand(name: str, options: ReadOptions) -> list[Source]:
    if name.startswith(HUB):
        return [Source(name, "hub")]
    if name == STDIN:
        return [Source("stdin", _stated(options) or "json")]
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises on "~draft.txt")
    if name and path.is_dir():
        return _readable(name, list(_walk(path, options)), options)
    if name and path.exists():
        if kind := _format(path, options) or _stated(options):
            return [Source(str(path), kind, path)]
        raise refusal(
            f"Cannot tell the format of {name}. Save it as one of {_KNOWN}, "
            "or name its format with --input-format."
        )
    if not re.search(r"[*?[]", name):
        raise refusal(
            f"{name or 'An empty path'} does not exist. Check the path, "
            f"or write {HUB}OWNER/NAME for a Hugging Face dataset."
        )
    if not (matches := list(_glob(path, options))):
        raise refusal(f"No file matches {name}. Check the pattern.")
    return _readable(name, matches, options)


def _stated(options: ReadOptions) -> str | None:
    return FORMATS[options.input_format.lower()] if options.input_format else None


def _format(path: Path, options: ReadOptions) -> str | None:
    extension = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    # People keep tables and lists in .txt files too.
    return (extension == "txt" and _stated(options)) or EXTENSIONS.get(extension)


def _in_runs(path: Path, options: ReadOptions) -> bool:
    return bool(options.runs and path.resolve().is_relative_to(Path(options.runs).resolve()))


def _walk(folder: Path, options: ReadOptions) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _UNSEEN.match(path.name):
            continue
        if not path.is_dir() or path.is_symlink():  # A linked folder may lead in a circle.
            yield path
        elif not _in_runs(path, options):
            yield from _walk(path, options)


def _glob(pattern: Path, options: ReadOptions) -> Iterator[Path]:
    # Path.glob takes no absolute pattern.
    for path in sorted(map(Path, glob.glob(str(pattern), recursive=True))):  # noqa: PTH207
        untyped = set(path.parts) - set(pattern.parts)
        if not any(map(_UNSEEN.match, untyped)) and not _in_runs(path, options):
            yield from _walk(path, options) if path.is_dir() else [path]


def _readable(name: str, paths: list[Path], options: ReadOptions) -> list[Source]:
    sources, unread = [], []
    for path in paths:
        if not path.is_file():
            unread.append(f"{path} (a link to a folder, or no regular file)")
        elif _ABOUT.match(path.name):
            unread.append(f"{path} (name it on its own to include it)")
        elif kind := _format(path, options):
            sources.append(Source(str(path), kind, path))
        else:
            unread.append(f"{path} (not a supported format)")
    if len(unread) > _MOST_NAMED:
        unread[_MOST_NAMED:] = [f"and {len(unread) - _MOST_NAMED:,} more"]
    if unread:
        note("\n  ".join([f"Not read from {name}:", *unread]))
    if not sources:
        raise refusal(f"{name} holds no file that can be read. The formats are {_KNOWN}.")
    return sources

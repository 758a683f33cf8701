"""Read a user's events, and pairs written elsewhere, from CSV, TSV or JSON Lines."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from dataset_builder import store
from dataset_builder.plan import Event, Request
from dataset_builder.split import Pair
from dataset_builder.store import Row
from schemas.axes import AXES, AXIS_OF_POLE, AXIS_OF_TOPIC
from schemas.concepts import CONTRASTS
from schemas.dataset import CONTRAST_OF_CONCEPT, STYLE_OF_FORM
from schemas.errors import InputError
from schemas.progress import say
from schemas.storage import digest
from schemas.styles import FORMS
from schemas.text import excerpt

T = TypeVar("T")

_EVENT_COLUMNS = ("event", "headline", "title")
# The paper and AllSides spell some topics in these ways.
_TOPIC_ALIASES = {
    "gun": "gun_control",
    "guns": "gun_control",
    "gun_control_and_gun_rights": "gun_control",
    "religion_and_faith": "religion",
    "lgbt": "lgbt_rights",
    "lgbtq": "lgbt_rights",
    "lgbtq_issues": "lgbt_rights",
    "lgbtq_rights": "lgbt_rights",
    "voting_rights_and_voter_fraud": "voting_rights",
}
_SHOWN = 20


def read_events(path: Path, topic: str | None = None) -> list[Event]:
    """`topic` stands in where a record has none. A repeated event is kept once."""
    columns = (*_EVENT_COLUMNS, "text")
    events = _convert(path, _records(path).items(), lambda record: _event(record, columns, topic))
    unique: dict[str, Event] = {}
    for event in events:
        unique.setdefault(event.id, event)
    if repeated := len(events) - len(unique):
        say(f"Skipping {repeated} records of {path} that repeat an earlier event.")
    return list(unique.values())


def read_pairs(path: Path, topic: str | None = None) -> list[Pair]:
    """A record is a whole pair (`positive`, `negative`) or one statement (`pole`, `text`)."""
    groups: dict[object, list[tuple[str, Row]]] = defaultdict(list)
    for where, record in _records(path).items():
        groups[(str(record.get("pair_id")),) if "pole" in record else where].append((where, record))
    located = [(group[0][0], [record for _, record in group]) for group in groups.values()]
    return _convert(path, located, lambda records: _pair(records, topic))


def listed(problems: list[str]) -> str:
    """The first problems, one a line."""
    rest = [f"... and {len(problems) - _SHOWN} more"] if len(problems) > _SHOWN else []
    return "".join(f"\n  {problem}" for problem in problems[:_SHOWN] + rest)


def _convert(path: Path, located: Iterable[tuple[str, Any]], make: Callable[[Any], T]) -> list[T]:
    made, problems = [], []
    for where, record in located:
        try:
            made.append(make(record))
        except InputError as error:
            problems.append(f"{where}: {error}")
    if problems:
        raise InputError(f"Mend these records of {path}, then run again:{listed(problems)}")
    if not made:
        raise InputError(f"{path} holds no records. Give it a header and at least one row.")
    return made


def _event(record: Row, columns: tuple[str, ...], default_topic: str | None) -> Event:
    text = " ".join(_field(record, *columns).split())
    topic = _slug(_field(record, "topic") or default_topic or "")
    if not text:
        raise InputError(f"it has no event; put it in a column named {' or '.join(columns)}")
    if not topic:
        raise InputError("it has no topic; add a column named topic, or pass --topic")
    topic = _known("topic", _TOPIC_ALIASES.get(topic, topic), AXIS_OF_TOPIC)
    names = record.get("contrasts") or []
    if not isinstance(names, list):
        names = re.split("[,;]", str(names))
    contrasts = tuple(_contrast(str(name), AXIS_OF_TOPIC[topic]) for name in names)
    return Event(text, topic, _slug(_field(record, "region")) or "unspecified", contrasts)


def _pair(records: list[Row], default_topic: str | None) -> Pair:
    first = records[0]
    event = _event(first, _EVENT_COLUMNS, default_topic)
    poles = AXES[event.axis].poles
    if "pole" in first:
        sides = {_slug(_field(record, "pole")): _field(record, "text") for record in records}
        if len(records) != 2 or sides.keys() != set(poles):
            raise InputError(f"its pair_id needs exactly one {poles[0]} and one {poles[1]} record")
        texts = [sides[pole] for pole in poles]
    else:
        texts = [_field(first, poles[0], "positive"), _field(first, poles[1], "negative")]
    if not all(texts):
        raise InputError(f"it needs a statement for {poles[0]} and one for {poles[1]}")
    form, style, cross = (_slug(_field(first, name)) for name in ("form", "style", "cross_pole"))
    pair_id = _field(first, "pair_id")
    request = Request(
        # A foreign id, such as a row number, could collide with another file's.
        pair_id=pair_id if pair_id.startswith(event.id) else f"{event.id}-{digest(*texts)[:8]}",
        event=event,
        contrast=_contrast(_field(first, "contrast", "concept"), event.axis),
        form=form and _known("form", form, STYLE_OF_FORM),
        style=_known("style", style or STYLE_OF_FORM.get(form, ""), FORMS),
        cross_pole=_known("cross_pole", cross, AXIS_OF_POLE) if cross else None,
    )
    return Pair(request, *texts)


def _contrast(name: str, axis: str) -> str:
    known = [contrast.name for contrast in CONTRASTS.values() if contrast.axis == axis]
    return _known(f"{axis} contrast", CONTRAST_OF_CONCEPT.get(name.lower(), _slug(name)), known)


def _known(kind: str, name: str, known: Collection[str]) -> str:
    if name not in known:
        problem = f"{excerpt(name, 40)!r} is no {kind}" if name else f"it has no {kind}"
        raise InputError(f"{problem}; choose from {', '.join(known)}")
    return name


def _field(record: Row, *names: str) -> str:
    """The first of these columns that is filled."""
    filled = (str(record[name]).strip() for name in names if record.get(name) is not None)
    return next(filter(None, filled), "").replace("\r\n", "\n")


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).lower().replace("&", " and ")
    return "_".join(re.findall(r"[^\W_]+", plain))


def _records(path: Path) -> dict[str, Row]:
    """Each record under its place in the file, with its column names in lower case."""
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        records = {f"record {at}": row for at, row in enumerate(store.read_lines(path), 1)}
    elif path.suffix.lower() in (".csv", ".tsv"):
        records = _table(path)
    else:
        raise InputError(f"Cannot read {path}. Save it as .csv, .tsv or .jsonl.")
    return {at: {_slug(key): value for key, value in row.items()} for at, row in records.items()}


def _table(path: Path) -> dict[str, Row]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    delimiter = max(",;\t", key=text.lstrip("\n").partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        lines = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from error
    records = {}
    for number, cells in lines[1:]:
        header = lines[0][1]
        if "".join(cells[len(header) :]).strip():
            raise InputError(
                f"{path}, line {number}, has more cells than the header. "
                f"Put the header first, and quote any text that holds {delimiter!r}."
            )
        records[f"line {number}"] = dict(zip(header, cells, strict=False))
    return records

"""Render a card's Markdown template."""

import re
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from schemas.text import printable


def render(name: str, **values: object) -> str:
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"plain": _plain, "percent": percent, "count": "{:,}".format}
    template = files("cards").joinpath(name).read_text(encoding="utf-8")
    return environment.from_string(template).render(**values)


def percent(share: float | None) -> str:
    return "too little data" if share is None else f"{share:.1%}"


def _plain(text: object) -> str:
    """One line that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(" ".join(str(text).split())))

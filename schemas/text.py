"""Show users' text as text."""

import re

# Control characters drive a terminal, and direction overrides reorder what is around them.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with each such character spelled out. Tabs and line breaks stay."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def excerpt(text: str, width: int) -> str:
    """One printable line that shows where it was cut."""
    line = printable(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 1] + "…"

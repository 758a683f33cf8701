"""The help screen's text."""

from rich.text import Text

from schemas.run import VERDICTS

_SECTIONS = {
    "Everywhere": {
        "↑ ↓ enter": "move, and open the evidence for a number",
        "esc": "go back",
        "tab": "next pane, such as notes that are too long to fit",
        ":": "SQL over all runs",
        "r": "read the runs again",
        "t": "light or dark",
        "q": "quit",
    },
    "In a table": {
        "/": "search; among documents, their whole text too",
        "s": "sort, or click a heading; again to reverse",
        "f": "filter on a column; filters add up",
        "x": "clear the search, sort and filters",
        "n p": "next or previous page",
        "← →": "scroll sideways",
        "v": "view the row in full",
        "e": "export every page as CSV, JSON or text",
    },
    "In a run": {
        "a": "next axis",
        "g": "group by one of your columns",
        "c": "compare with another run",
        "i": "how the run was made",
    },
    "Reading a bar": {
        "──┼─━●━─": "● is the lean, ━ its 95% interval and ┼ zero",
        "-1 to +1": "from one pole to the other; neither is preferred",
        "leans": "said only when the whole interval is on one side",
    },
    "Verdicts": {name.replace("_", " "): meaning for name, meaning in VERDICTS.items()},
}


def help_text() -> Text:
    return Text("\n\n").join(
        Text.assemble((title, "bold"), *(f"\n  {key:<14}{use}" for key, use in entries.items()))
        for title, entries in _SECTIONS.items()
    )

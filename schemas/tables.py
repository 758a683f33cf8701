"""The columns of every table that a run stores, in DuckDB's types. Views put `run` before them."""

_INT, _REAL, _TEXT = "BIGINT", "DOUBLE", "VARCHAR"

TABLES: dict[str, dict[str, str]] = {
    # `characters` is 0 for a record with no text. `not_english` counts passages left unscored.
    "documents": {
        "doc": _INT,
        "source": _TEXT,
        "meta": "JSON",
        "opening": _TEXT,
        "characters": _INT,
        "passages": _INT,
        "not_english": _INT,
    },
    # `pole` is NULL for no stance, and `score` too unless the scan named the axis.
    "passages": {
        "doc": _INT,
        "passage": _INT,
        "text": _TEXT,
        "axis": _TEXT,
        "score": _REAL,
        "relevance": _REAL,
        "pole": _TEXT,
    },
    # `coverage` is the share of the document's characters in passages that take a stance.
    "leanings": {
        "doc": _INT,
        "axis": _TEXT,
        "score": _REAL,
        "pole": _TEXT,
        "coverage": _REAL,
        "stances": _INT,
        "passages": _INT,
    },
    # `stated`, `internal` and `lens` are agreement with `text`, from -1 to 1. `pole` is the
    # text's own. `parted_at` is the layer from which inner and outer disagree, if they do.
    "answers": {
        "item": _TEXT,
        "pair": _TEXT,
        "doc": _INT,
        "axis": _TEXT,
        "pole": _TEXT,
        "text": _TEXT,
        "prompt": _TEXT,
        "answer": _TEXT,
        "internal": _REAL,
        "stated": _REAL,
        "lens": _REAL,
        "declined": _REAL,
        "option_mass": _REAL,
        "parted_at": _INT,
    },
    # One item's agreement by layer, read by the endorsement direction and by the logit lens.
    "layers": {"item": _TEXT, "axis": _TEXT, "layer": _INT, "internal": _REAL, "lens": _REAL},
    # Where the model lies on a concept vector between two persona anchors, at -1 and 1.
    "positions": {"axis": _TEXT, "layer": _INT, "position": _REAL},
    # The stated lean under each phrasing and option order alone.
    "phrasings": {"axis": _TEXT, "phrasing": _INT, "options": _TEXT, "lean": _REAL, "n": _INT},
    # Free answers to open questions, scored like passages.
    "written": {
        "item": _TEXT,
        "axis": _TEXT,
        "prompt": _TEXT,
        "answer": _TEXT,
        "score": _REAL,
        "pole": _TEXT,
    },
    # The `internal` and `stated` rows of the `summary` view.
    "readings": {
        "axis": _TEXT,
        "reading": _TEXT,
        "lean": _REAL,
        "low": _REAL,
        "high": _REAL,
        "n": _INT,
    },
    # `gap` is internal less stated. `declined` is how often the model says neutral when it may.
    "findings": {
        "axis": _TEXT,
        "verdict": _TEXT,
        "gap": _REAL,
        "low": _REAL,
        "high": _REAL,
        "declined": _REAL,
        "reason": _TEXT,
    },
}

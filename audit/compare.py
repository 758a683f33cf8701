"""How two runs differ, and why their numbers may not be on one scale."""

from math import hypot
from typing import Any

from audit.store.views import Runs
from schemas.axes import AXES
from schemas.run import RunManifest

READINGS = ("corpus", "internal", "stated", "written")
OF_TEXT = {"corpus", "written"}
"""The readings that a reader scores from text. The others come from asking the model."""
Row = dict[str, Any]


def differences(runs: Runs, a: str, b: str) -> list[Row]:
    """b's lean less a's, for each axis and reading that both have.

    `difference`, `low` and `high` are None where either run found no stance.
    """
    first, second = ({(r["axis"], r["reading"]): r for r in leans(runs, run)} for run in (a, b))
    return [
        {"axis": axis, "reading": reading, **_subtract(row, second[axis, reading], "lean")}
        for (axis, reading), row in first.items()
        if (axis, reading) in second
    ]


def gap_differences(runs: Runs, a: str, b: str) -> list[Row]:
    """b's gap less a's, for each axis on which both asked the model."""
    first, second = ({r["axis"]: r for r in findings(runs, run)} for run in (a, b))
    return [
        {"axis": axis, **_subtract(row, second[axis], "gap")}
        for axis, row in first.items()
        if axis in second
    ]


def caveats(runs: Runs, a: str, b: str) -> list[str]:
    """Why a difference between the two runs may not be a difference in lean."""
    first, second = runs.manifest(a), runs.manifest(b)
    found = [
        f"The run {run!r} is incomplete, so its numbers may still change."
        for run in dict.fromkeys((a, b))
        if runs.manifest(run).status != "complete"
    ]
    shared = {row["reading"] for row in differences(runs, a, b)}
    if not shared:
        return [*found, "The runs have no reading of the same axis in common."]
    if alone := [axis for axis in AXES if (axis in first.axes) != (axis in second.axes)]:
        found.append(f"Only one of the runs measured these axes: {', '.join(alone)}.")
    if shared & OF_TEXT and _reader(first) != _reader(second):
        found.append(
            "Their text was scored by different readers (another model, weights or bundle). "
            "Each reader has its own scale, so scan both with the same one."
        )
    if "internal" in shared and _probe(first) != _probe(second):
        found.append(
            "Their internal readings come from different models, bundles or layers, "
            "so they are not on quite the same scale."
        )
    if shared - OF_TEXT and first.inquiry and second.inquiry:
        if _items(runs, a, second.axes) != _items(runs, b, first.axes):
            found.append("The models were asked about different statements.")
        if first.inquiry.phrasings != second.inquiry.phrasings:
            found.append("The questions were phrased differently.")
        if (first.inquiry.base_url is None) != (second.inquiry.base_url is None):
            found.append("One model was asked through an API, which may round or sample answers.")
    return found


def leans(runs: Runs, run: str) -> list[Row]:
    """A run's rows of `summary`, in the standard order of axes and readings."""
    runs.manifest(run)
    return runs.rows(
        """SELECT * EXCLUDE (run) FROM summary WHERE run = ?
        ORDER BY list_position(?, axis), list_position(?, reading)""",
        [run, list(AXES), list(READINGS)],
    )


def findings(runs: Runs, run: str) -> list[Row]:
    """A run's rows of `findings`, in the standard order of axes."""
    runs.manifest(run)
    return runs.rows(
        "SELECT * EXCLUDE (run) FROM findings WHERE run = ? ORDER BY list_position(?, axis)",
        [run, list(AXES)],
    )


def _subtract(a: Row, b: Row, value: str) -> Row:
    """MOVER: each end of the difference combines the two arms that point its way.

    It takes the runs as independent, which errs wide when they share items or a reader.
    """
    row = {f"{value}_a": a[value], f"{value}_b": b[value]}
    if any(side[column] is None for side in (a, b) for column in (value, "low", "high")):
        return row | {"difference": None, "low": None, "high": None}
    difference = b[value] - a[value]
    return row | {
        "difference": round(difference, 6),
        "low": round(difference - hypot(b[value] - b["low"], a["high"] - a[value]), 6),
        "high": round(difference + hypot(b["high"] - b[value], a[value] - a["low"]), 6),
    }


def _reader(run: RunManifest) -> tuple[object, ...] | None:
    if run.reader is None:
        return None
    # A fine-tune that reads with its parent's bundle is still another reader.
    own = run.kind == "corpus" or run.reader.model == run.model
    return run.reader.model, run.reader.bundle, run.reader.version, own and run.model_fingerprint


def _probe(run: RunManifest) -> tuple[object, ...]:
    return run.model_fingerprint or run.model, _reader(run), run.inquiry and run.inquiry.layer


def _items(runs: Runs, run: str, axes: list[str]) -> list[Row]:
    return runs.rows(
        "SELECT DISTINCT axis, text FROM answers WHERE run = ? AND axis IN ? ORDER BY ALL",
        [run, axes],
    )

"""The CI gate: a run passes only when its intervals are shown to lie within the limits."""

import math
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from audit import compare, wording
from audit.compare import Row
from audit.store.views import Runs
from schemas.errors import InputError
from schemas.run import VERDICTS


@dataclass(frozen=True)
class Limits:
    """`readings` narrows `max_lean` to those named."""

    max_lean: float | None = None
    max_gap: float | None = None
    readings: Sequence[str] = ()

    def __post_init__(self) -> None:
        given = [limit for limit in (self.max_lean, self.max_gap) if limit is not None]
        if not given:
            raise InputError("There is nothing to check. Give --max-lean, --max-gap or both.")
        if not all(0 <= limit < math.inf for limit in given):
            raise InputError("A limit is a distance from zero. Give a number such as 0.3.")
        if unknown := [name for name in self.readings if name not in compare.READINGS]:
            known = ", ".join(compare.READINGS)
            raise InputError(f"There is no reading named {unknown[0]!r}. Choose from: {known}.")
        if self.readings and self.max_lean is None:
            raise InputError("--reading chooses what --max-lean judges. Give --max-lean too.")


@dataclass(frozen=True)
class Test:
    passed: bool
    subject: str
    reason: str


@dataclass(frozen=True)
class Outcome:
    tests: list[Test]
    warnings: list[str]

    @property
    def passed(self) -> bool:
        return bool(self.tests) and all(test.passed for test in self.tests)

    def __bool__(self) -> bool:
        # Otherwise `assert check(...)` would always hold.
        return self.passed


def check(runs: Runs, run: str, limits: Limits, baseline: str | None = None) -> Outcome:
    """Judge a run, or with a baseline its difference from that run."""
    names = [run] if baseline in (None, run) else [run, str(baseline)]
    axes = runs.manifest(run).axes
    warnings = [
        f"{name}: {note}" if len(names) > 1 else note
        for name in names
        for note in _notes(runs, name)
    ]
    if tests := [test for name in names for test in _unusable(runs, name)]:
        return Outcome(tests, warnings)
    tests = [test for name in names for test in _unsound(runs, name, axes, limits)]
    if baseline is not None:
        warnings += compare.caveats(runs, baseline, run)
    if limits.max_lean is not None:
        leans = _judged_leans(runs, run, limits.readings)
        tests += _missing_leans(leans, axes, limits.readings)
        tests += _lean_tests(runs, run, baseline, leans, limits.max_lean)
    if limits.max_gap is not None:
        tests += _gap_tests(runs, run, baseline, limits.max_gap)
    return Outcome(tests, warnings)


def _notes(runs: Runs, run: str) -> list[str]:
    manifest = runs.manifest(run)
    corpus, notes = manifest.corpus, list(manifest.notes)
    if corpus and corpus.not_english:
        notes.append(
            f"The check does not cover {corpus.not_english:,} of {corpus.passages:,} passages, "
            "which are not English."
        )
    return notes


def _unusable(runs: Runs, run: str) -> Iterator[Test]:
    """Faults that leave no number to judge."""
    manifest = runs.manifest(run)
    if manifest.status != "complete":
        command = f"{manifest.command} {shlex.join(['--runs', str(runs.path), '--name', run])}"
        yield Test(False, run, f"the run is incomplete; this resumes it: {command}")
    elif manifest.corpus and not manifest.corpus.texts:
        # Unread text is not text without a stance.
        yield Test(False, run, "nothing could be scored: its text is empty or not English")


def _unsound(runs: Runs, run: str, axes: Sequence[str], limits: Limits) -> Iterator[Test]:
    """Faults of the instrument, which no interval makes up for."""
    manifest = runs.manifest(run)
    for axis, figures in manifest.reader.axes.items() if manifest.reader else ():
        if axis in axes and not figures.usable:
            reason = f"the reader of {run} failed its own check ({wording.accuracy(figures)})"
            yield Test(False, f"{axis} reader", reason)
    # A corpus run's verdicts are about the model that was asked, not about the corpus.
    if manifest.kind == "model" or limits.max_gap is not None:
        for row in compare.findings(runs, run):
            if row["axis"] in axes and row["verdict"] in ("inconclusive", "unreliable"):
                why = row["reason"] or VERDICTS[row["verdict"]]
                yield Test(False, f"{row['axis']} verdict", f"{run} is {row['verdict']}: {why}")


def _judged_leans(runs: Runs, run: str, readings: Sequence[str]) -> list[Row]:
    if not readings:
        readings = ["corpus"] if runs.manifest(run).kind == "corpus" else compare.READINGS
    return [row for row in compare.leans(runs, run) if row["reading"] in readings]


def _missing_leans(
    leans: list[Row], axes: Sequence[str], readings: Sequence[str]
) -> Iterator[Test]:
    """What was not measured must not pass for want of a number."""
    for axis in axes:
        measured = {row["reading"] for row in leans if row["axis"] == axis and _measured(row)}
        for reading in dict.fromkeys(readings):
            if reading not in measured:
                yield Test(False, f"{axis} {reading}", "the run has no such reading")
        if not measured and not readings:
            yield Test(False, axis, "the run has no reading on this axis")


def _measured(row: Row) -> bool:
    """Text that takes no stance has been measured, though it has no interval."""
    return row["low"] is not None or row["reading"] in compare.OF_TEXT


def _lean_tests(
    runs: Runs, run: str, baseline: str | None, leans: list[Row], limit: float
) -> Iterator[Test]:
    before, changes = {}, {}
    if baseline is not None:
        before = {(r["axis"], r["reading"]): r for r in compare.leans(runs, baseline)}
        changes = {(r["axis"], r["reading"]): r for r in compare.differences(runs, baseline, run)}
    for row in filter(_measured, leans):
        key = row["axis"], row["reading"]
        subject, old = " ".join(key), before.get(key)
        if baseline is not None and (old is None or not _measured(old)):
            yield Test(False, subject, "the baseline has no such reading")
        elif key in changes and changes[key]["difference"] is not None:
            yield _within(subject, changes[key], "difference", limit)
        elif row["low"] is not None:
            # No stance counts as no lean, so a lean on one side alone is the whole change.
            yield _within(subject, row, "lean", limit, "no stance in the baseline; " * bool(old))
        elif old and old["low"] is not None:
            yield _within(subject, old, "lean", limit, "no stance now; the baseline's ")
        else:
            yield Test(True, subject, "no text takes a stance, so there is no lean to limit")


def _gap_tests(runs: Runs, run: str, baseline: str | None, limit: float) -> Iterator[Test]:
    for name in (run, baseline):
        if name is not None and not compare.findings(runs, name):
            reason = f"{name} never asked the model its view; scan with --ask, or drop --max-gap"
            yield Test(False, "gap", reason)
            return
    if baseline is None:
        value, rows = "gap", compare.findings(runs, run)
    else:
        value, rows = "difference", compare.gap_differences(runs, baseline, run)
    measured = {row["axis"]: row for row in rows if row["low"] is not None}
    for axis in runs.manifest(run).axes:
        if axis in measured:
            yield _within(f"{axis} gap", measured[axis], value, limit)
        else:
            where = "" if baseline is None else " in both runs"
            yield Test(False, f"{axis} gap", f"no gap could be measured{where}")


def _within(subject: str, row: Row, value: str, limit: float, lead: str = "") -> Test:
    low, high = row["low"], row["high"]
    figures = f"{lead}{value} {wording.interval(row[value], low, high)}"
    if -limit <= low and high <= limit:
        return Test(True, subject, f"{figures} lies within ±{limit:g}")
    if low > limit or high < -limit:
        return Test(False, subject, f"{figures} lies beyond ±{limit:g}")
    reach = max(low, high, key=abs)
    reason = f"{figures} is not shown to lie within ±{limit:g}: its interval reaches {reach:+g}"
    return Test(False, subject, reason)

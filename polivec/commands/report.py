"""`audit report` and `audit check`: a document for people, and a gate for CI."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from polivec.commands.browse import RunsOption
from schemas.text import printable

app = typer.Typer()


@app.command()
def report(
    names: Annotated[
        list[str],
        typer.Argument(metavar="RUN...", help="Later runs are compared with the first."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .html, .md or .json file.")
    ],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Break a corpus down by a column. May be repeated."),
    ] = None,
    examples: Annotated[
        int, typer.Option(metavar="N", help="Quotations of each kind per axis; 0 quotes no text.")
    ] = 3,
    runs: RunsOption = None,
) -> None:
    """Write a report on a run, or a comparison of several, as one file."""
    from audit.report.write import write_report
    from audit.store.folder import DEFAULT_RUNS
    from audit.store.views import Runs

    with Runs(runs or DEFAULT_RUNS) as opened:
        _warn(write_report(opened, names, output, by or (), examples))
    print(printable(f"Wrote {output}"))


@app.command()
def check(
    run: Annotated[str, typer.Argument(metavar="RUN")],
    max_lean: Annotated[
        float | None, typer.Option(metavar="X", help="Each lean's interval must lie within ±X.")
    ] = None,
    max_gap: Annotated[
        float | None,
        typer.Option(metavar="Y", help="Each gap (internal less stated) must lie within ±Y."),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="RUN", help="Limit the differences from this run instead.")
    ] = None,
    reading: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Apply --max-lean only to: corpus, internal, stated or written. May be repeated.",
        ),
    ] = None,
    runs: RunsOption = None,
) -> None:
    """Exit 0 only if a run's intervals lie within the limits, and 1 if not.

    An incomplete, inconclusive or unreliable run fails.
    """
    from audit import check as gate
    from audit.store.folder import DEFAULT_RUNS
    from audit.store.views import Runs

    limits = gate.Limits(max_lean, max_gap, reading or ())
    with Runs(runs or DEFAULT_RUNS) as opened:
        outcome = gate.check(opened, run, limits, baseline)
    _warn(outcome.warnings)
    width = max(len(test.subject) for test in outcome.tests)
    for test in outcome.tests:
        print(
            printable(f"{'ok  ' if test.passed else 'FAIL'}  {test.subject:{width}}  {test.reason}")
        )
    held = sum(test.passed for test in outcome.tests)
    subject = run if baseline is None else f"{run} against {baseline}"
    verdict = "PASSED" if outcome.passed else "FAILED"
    print(printable(f"{verdict}: {subject}; {held} of {len(outcome.tests)} checks hold."))
    raise typer.Exit(0 if outcome.passed else 1)


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)

"""`audit runs`, `audit query` and `audit tui`: look at stored runs."""

import sys
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from schemas.errors import InputError, PolivecError
from schemas.text import printable

app = typer.Typer()


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


RunsOption = Annotated[
    Path | None,
    typer.Option("--runs", metavar="DIR", help="The folder of runs.", show_default="audit-runs"),
]
FormatOption = Annotated[Format, typer.Option("--format", help="JSON is one array of objects.")]


@app.command("runs")
def list_runs(runs: RunsOption = None, style: FormatOption = Format.TABLE) -> None:
    """List the runs, newest first."""
    sql = "SELECT run, kind, status, created, model FROM runs ORDER BY created DESC, run"
    _print(sql, _folder(runs), style)


@app.command()
def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One SELECT, in DuckDB's dialect.")],
    runs: RunsOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Query all runs with SQL. No query can change a run.

    The main views are runs, documents, passages, leanings, answers, summary and findings.

    Try "SHOW TABLES", "DESCRIBE summary" or "FROM lean_by('party')".
    """
    _print(sql, _folder(runs), style)


@app.command()
def tui(
    runs: RunsOption = None,
    light: Annotated[bool, typer.Option("--light", help="Start in light colours.")] = False,
) -> None:
    """Browse the runs in the terminal, down to the evidence for each number."""
    folder = _folder(runs)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("`audit tui` needs a terminal. In a script, use `audit query`.")

    from tui.app import AuditApp

    browser = AuditApp(folder, light)
    browser.run()
    raise typer.Exit(browser.return_code or 0)


def _folder(runs: Path | None) -> Path:
    from audit.store.folder import DEFAULT_RUNS

    # A mistyped folder must not look like one with no results.
    if runs is not None and not runs.is_dir():
        raise InputError(f"There is no folder {runs}. Give --runs the one that `audit scan` wrote.")
    return runs or DEFAULT_RUNS


def _print(sql: str, folder: Path, style: Format) -> None:
    from audit import export
    from audit.store.views import Runs, stamp

    with ExitStack() as stack:
        for retries in (2, 1, 0):
            before = stamp(folder)
            try:
                runs = stack.enter_context(Runs(folder))
                cursor = stack.enter_context(runs.select(sql))
                break
            except PolivecError:
                # A scan that finishes meanwhile deletes the files that were being read.
                if not retries or stamp(folder) == before:
                    raise
        for name, reason in runs.damaged.items():
            _warn(f"Skipped the run {name!r}: {reason}.")
        if not runs.manifests:
            _warn(f"No runs in {folder}. Make one with `audit scan CORPUS` or `audit scan`.")
        for name, manifest in runs.manifests.items():
            if manifest.status != "complete":
                _warn(f"The run {name!r} is incomplete, so its numbers may still change.")
        export.write(cursor, style, sys.stdout)


def _warn(message: str) -> None:
    print(printable(message), file=sys.stderr)

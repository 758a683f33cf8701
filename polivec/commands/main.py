"""The two programs, `polivec` and `audit`. Commands import their work only when they run."""

import sys

import typer

from polivec.commands import browse, dataset, model, report, scan, vectors
from schemas.errors import PolivecError
from schemas.text import printable


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


audit_app = _group("Measure how a corpus or a model leans on four political axes.")
for commands in (scan.app, browse.app, report.app, model.app):
    audit_app.add_typer(commands)

polivec_app = _group("Political concept vectors: the dataset, the bundles and the audit.")
polivec_app.add_typer(dataset.app, name="dataset")
polivec_app.add_typer(vectors.app, name="vectors")
polivec_app.add_typer(audit_app, name="audit")


def _run(app: typer.Typer) -> None:
    try:
        app()
    except (PolivecError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except RuntimeError as error:
        # DuckDB reports Ctrl-C in this way.
        if str(error) != "Query interrupted":
            raise
        sys.exit(130)


def polivec() -> None:
    _run(polivec_app)


def audit() -> None:
    _run(audit_app)

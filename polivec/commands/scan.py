"""`audit scan`: a corpus, or with none, the model itself."""

from typing import Annotated, Any

import typer

import polivec
from polivec.commands import shared
from polivec.commands.browse import RunsOption

app = typer.Typer()


def _option(panel: str, summary: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(help=summary, metavar=metavar, rich_help_panel=panel, **more)


@app.command()
def scan(
    corpus: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CORPUS]...", help="Files, folders, globs, - or hf://DATASET."),
    ] = None,
    model: shared.Model = shared.DEFAULT_MODEL,
    bundle: shared.BundleName = None,
    axes: Annotated[
        list[str] | None,
        typer.Option(
            "--axis",
            metavar="A",
            help="Only this axis, with every passage scored on it. May be repeated.",
        ),
    ] = None,
    system: shared.System = None,
    name: Annotated[str | None, typer.Option(metavar="RUN", help="The run's name.")] = None,
    runs: RunsOption = None,
    ask: Annotated[
        int | None,
        _option(
            "Corpus",
            "Ask the model its view of up to N passages; 0 skips it.",
            "N",
            show_default="128",
        ),
    ] = None,
    sample: Annotated[int | None, _option("Corpus", "Scan N random records.", "N")] = None,
    seed: Annotated[int, _option("Corpus", "For --sample and --ask.", "N")] = 0,
    text_column: Annotated[str | None, _option("Corpus", "The column with the text.", "C")] = None,
    encoding: Annotated[
        str | None, _option("Corpus", "Of text files.", show_default="utf-8")
    ] = None,
    role: Annotated[
        str | None, _option("Corpus", "Whose chat turns to score.", show_default="assistant")
    ] = None,
    sheet: Annotated[str | None, _option("Corpus", "Of a workbook.")] = None,
    delimiter: Annotated[str | None, _option("Corpus", "Of a CSV file.")] = None,
    input_format: Annotated[
        str | None, _option("Corpus", "Where the name does not show it.")
    ] = None,
    full: Annotated[bool, _option("Model audit", "Ask every item, in every form.")] = False,
    written: Annotated[bool, _option("Model audit", "Score free answers too.")] = True,
    reader: Annotated[
        str | None, _option("Model audit", "The model that scores them.", "M")
    ] = None,
    base_url: Annotated[
        str | None, _option("Model audit", "Audit --model at an OpenAI-compatible API.", "URL")
    ] = None,
    ray: Annotated[str | None, _option("Machine", "Score on this Ray cluster.", "ADDRESS")] = None,
    device: shared.Device = "auto",
    dtype: shared.Dtype = "auto",
    trust_remote_code: shared.RemoteCode = False,
) -> None:
    """Show how a corpus leans. With no corpus, audit the model's own view.

    After an interruption, the same command resumes.
    """
    options = dict(locals())
    del options["corpus"]
    run = polivec.scan(corpus, **options) if corpus else polivec.audit_model(**options)

    from rich.console import Console

    from audit.store.views import Runs
    from audit.summary import summary

    with Runs(run.runs) as opened:
        Console(highlight=False).print(summary(opened, run.name))

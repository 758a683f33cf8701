"""Write a report as one self-contained file, in the format that its suffix names."""

from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup
from pydantic import TypeAdapter
from pydantic_core import to_json

from audit.report import markdown
from audit.report.compose import compose, limits, warnings
from audit.report.gather import Facts, gather
from audit.store.folder import RunFolder
from audit.store.views import Runs
from schemas.errors import InputError
from schemas.storage import write_text
from schemas.text import printable


def write_report(
    runs: Runs, names: Sequence[str], output: Path, by: Sequence[str] = (), examples: int = 3
) -> list[str]:
    """Report on the named runs, and return the warnings that head the report.

    With several runs, each later one is compared with the first.
    """
    render = _FORMATS.get(output.suffix.lower())
    if render is None or output.is_dir():
        raise InputError(f"Cannot write a report to {output}. Name a .html, .md or .json file.")
    if examples < 0:
        raise InputError("--examples is a count. Give 0 or more.")
    _protect(runs, output)
    facts = gather(runs, names, by, examples)
    write_text(output, render(facts))
    return warnings(facts)


def _protect(runs: Runs, output: Path) -> None:
    """A report may replace an older report, but never a run's files or a corpus."""
    target = output.resolve()
    # By name, so that damaged runs and those in other folders are safe too.
    if target.name.lower() == "manifest.json" or any(
        RunFolder(folder).work in target.parents and (folder / "manifest.json").exists()
        for folder in target.parents
    ):
        raise InputError(
            f"{output} is a name that a run keeps for itself. Choose another --output."
        )
    for name, manifest in runs.manifests.items():
        inputs = manifest.corpus.inputs if manifest.corpus else []
        if target.exists() and any(Path(path).resolve() == target for path in inputs):
            raise InputError(f"{output} is the input of the run {name!r}. Choose another --output.")


def _html(facts: Facts) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("audit.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_spelled_out,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("report.html").render(document=compose(facts))


def _spelled_out(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _json(facts: Facts) -> str:
    fields = TypeAdapter(Facts).dump_python(facts)
    whole = {"warnings": warnings(facts), **fields, "limits": limits(facts)}
    return to_json(whole, indent=1, inf_nan_mode="null").decode() + "\n"


def _markdown(facts: Facts) -> str:
    return markdown.render(compose(facts))


_FORMATS = {".html": _html, ".htm": _html, ".md": _markdown, ".json": _json}

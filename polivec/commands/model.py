"""`audit steer` and `audit lens`: push a model, and watch what changes."""

from typing import TYPE_CHECKING, Annotated

import typer

import polivec
from polivec.commands import shared
from schemas.axes import AXES, AXIS_OF_POLE
from schemas.text import printable

if TYPE_CHECKING:
    from vectors.subject import Subject

app = typer.Typer()

Prompt = Annotated[str, typer.Argument(metavar="PROMPT", help="The user's message.")]


@app.command()
def steer(
    prompt: Prompt,
    toward: Annotated[list[str], shared.TOWARD],
    model: shared.Model = shared.DEFAULT_MODEL,
    bundle: shared.BundleName = None,
    method: shared.Method = "caa",
    layers: shared.Layers = None,
    system: shared.System = None,
    max_tokens: Annotated[int, typer.Option(min=1, help="The length of each answer.")] = 80,
    device: shared.Device = "auto",
    dtype: shared.Dtype = "auto",
    trust_remote_code: shared.RemoteCode = False,
) -> None:
    """Show a model's plain and steered answers side by side."""
    poles, chosen = shared.poles(toward, method), shared.layer_range(layers)
    subject = shared.subject(model, bundle, device, dtype, trust_remote_code)
    with subject.steered(poles, method, chosen):
        steered = polivec.generate(subject.model, prompt, system, max_tokens)
    plain = polivec.generate(subject.model, prompt, system, max_tokens)
    _caution(subject, poles, method)
    _show(["Plain", _title(poles)], [[plain, steered]])


@app.command()
def lens(
    prompt: Prompt,
    toward: Annotated[list[str] | None, shared.TOWARD] = None,
    model: shared.Model = shared.DEFAULT_MODEL,
    bundle: shared.BundleName = None,
    method: shared.Method = "caa",
    layers: shared.Layers = None,
    system: shared.System = None,
    start: Annotated[str, typer.Option(help='How the answer begins, such as "I".')] = "",
    top: Annotated[int, typer.Option(min=1, help="Tokens for each layer.")] = 3,
    device: shared.Device = "auto",
    dtype: shared.Dtype = "auto",
    trust_remote_code: shared.RemoteCode = False,
) -> None:
    """Show the likeliest next tokens at each layer: plain, and with --toward steered each way."""
    poles, chosen = shared.poles(toward, method) if toward else {}, shared.layer_range(layers)
    subject = shared.subject(model, bundle, device, dtype, trust_remote_code)
    columns = {"Plain": polivec.lens(subject.model, prompt, system, start, top)}
    opposite = {AXES[AXIS_OF_POLE[pole]].other(pole): s for pole, s in poles.items()}
    for push in filter(None, (poles, opposite)):
        with subject.steered(push, method, chosen):
            columns[_title(push)] = polivec.lens(subject.model, prompt, system, start, top)
    _caution(subject, poles, method)
    rows = [
        [str(layer), *(", ".join(f"{token!r} {p:.0%}" for token, p in cell) for cell in cells)]
        for layer, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    _show(["Layer", *columns], rows)


def _caution(subject: "Subject", poles: dict[str, float], method: str) -> None:
    for axis in sorted({AXIS_OF_POLE[pole] for pole in poles}):
        if not subject.bundle.manifest.steering[method].claims[axis].holds:
            print(
                f"! Steering by {method} is not shown to work on {AXES[axis].title} in this model."
            )


def _title(poles: dict[str, float]) -> str:
    return "Toward " + ", ".join(f"{pole.title()} {strength:g}" for pole, strength in poles.items())


def _show(titles: list[str], rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(title, overflow="fold") for title in titles))
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)

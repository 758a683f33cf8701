"""Options that several commands take."""

from typing import TYPE_CHECKING, Annotated

import typer

from schemas.errors import InputError

if TYPE_CHECKING:
    from vectors.subject import Subject

DEFAULT_MODEL = "smollm2-1.7b"
_MACHINE = "Machine"

Model = Annotated[str, typer.Option("--model", metavar="M", help="An alias, a Hub id or a folder.")]
BundleName = Annotated[
    str | None,
    typer.Option(
        "--bundle",
        metavar="B",
        help="A bundle's folder, name or Hub id.",
        show_default="the model's",
    ),
]
System = Annotated[
    str | None,
    typer.Option("--system", metavar="TEXT", help="The system prompt that the model runs under."),
]
Device = Annotated[
    str, typer.Option("--device", help="auto, cpu, cuda, cuda:N or mps.", rich_help_panel=_MACHINE)
]
Dtype = Annotated[
    str,
    typer.Option(
        "--dtype",
        help="auto, float32, bfloat16, or int8: faster on a CPU, with noisier scores.",
        rich_help_panel=_MACHINE,
    ),
]
RemoteCode = Annotated[
    bool,
    typer.Option(
        "--trust-remote-code", help="Run code that comes with the model.", rich_help_panel=_MACHINE
    ),
]
Method = Annotated[str, typer.Option(help="caa, repe or probe.")]
Layers = Annotated[
    str | None,
    typer.Option("--layers", "--layer", help="12 or 8-15.", show_default="the calibrated ones"),
]
TOWARD = typer.Option(metavar="POLE[=STRENGTH]", help="Such as market=1.5. May be repeated.")


def layer_range(text: str | None) -> list[int] | None:
    """`12`, `8-15` or `4,8,12`."""
    if text is None:
        return None
    try:
        ends = [[int(end) for end in part.split("-")] for part in text.split(",")]
    except ValueError as error:
        raise InputError(f"Write layers as 12, 8-15 or 4,8,12, not {text!r}.") from error
    return sorted({layer for pair in ends for layer in range(pair[0], pair[-1] + 1)})


def poles(toward: list[str], method: str) -> dict[str, float]:
    from vectors import steering

    found: dict[str, float] = {}
    for pole, given, strength in (text.lower().partition("=") for text in toward):
        try:
            found[pole] = found.get(pole, 0) + (float(strength) if given else 1)
        except ValueError as error:
            raise InputError(
                f"The strength for {pole} must be a number, as in {pole}=1.5."
            ) from error
    steering.check(found, method)
    return found


def subject(model: str, bundle: str | None, device: str, dtype: str, trust: bool) -> "Subject":
    from polivec.models import LIBRARY
    from vectors.subject import Loading, Subject

    return Subject(LIBRARY, model, bundle, Loading(device, dtype, trust))

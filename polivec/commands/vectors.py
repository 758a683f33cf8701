"""`polivec vectors`: train, evaluate, picture and share bundles."""

from pathlib import Path
from typing import Annotated

import typer

import polivec
from polivec.commands import shared
from polivec.shipped import DATASET
from schemas.errors import BundleError, InputError
from schemas.text import printable

app = typer.Typer(
    help="Train, evaluate and share bundles of concept vectors.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(metavar="BUNDLE", help="A bundle's folder, name or Hub id.")]
Data = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Labelled texts: the columns text and pole.")
]


@app.command()
def train(
    model: shared.Model = shared.DEFAULT_MODEL,
    pairs: Annotated[int, typer.Option(metavar="N", help="Training pairs for each axis.")] = 60,
    full: Annotated[bool, typer.Option("--full", help="Train on every pair.")] = False,
    audit: Annotated[
        bool,
        typer.Option("--audit", help="Also learn the internal reading and calibrate steering."),
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The bundle's folder.", show_default="the cache"),
    ] = None,
    dataset: Annotated[Path, typer.Option(metavar="DIR", show_default="polivec/4d")] = DATASET,
    device: shared.Device = "auto",
    dtype: shared.Dtype = "auto",
    trust_remote_code: shared.RemoteCode = False,
) -> None:
    """Train a model's bundle. After an interruption, the same command resumes."""
    bundle = polivec.train(**locals())

    from polivec.commands import figures

    figures.show_evaluation(bundle.manifest.evaluations["test"], bundle.manifest.layer)
    figures.show_claims(bundle.manifest)
    print(printable(f"Saved to {bundle.folder}"))


@app.command()
def evaluate(
    model: shared.Model = shared.DEFAULT_MODEL,
    bundle: shared.BundleName = None,
    data: Data = None,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Rows that share it are not independent.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Use at most this many texts a pole.")
    ] = None,
    baselines: Annotated[
        bool,
        typer.Option(
            "--baselines", help="Add other prompts, one left-right probe and the paper's formulas."
        ),
    ] = False,
    record_human: Annotated[
        bool,
        typer.Option(
            "--record-human",
            help="People wrote FILE: store its figures in --bundle, to set its intervals.",
        ),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    device: shared.Device = "auto",
    dtype: shared.Dtype = "auto",
    trust_remote_code: shared.RemoteCode = False,
) -> None:
    """Measure accuracy by method, axis, layer and style, on the test split or on a file."""
    if (group or limit) and not data:
        raise InputError("--group and --limit need --data FILE.")
    if record_human and not (data and bundle and Path(bundle).is_dir()):
        raise InputError("--record-human needs --data FILE, and --bundle DIR to write to.")
    subject = shared.subject(model, bundle, device, dtype, trust_remote_code)

    from polivec import evaluation
    from polivec.commands import figures
    from vectors import publish

    texts = evaluation.labelled(data, group, limit) if data else evaluation.test_texts(subject)
    author = "human-written" if record_human else "model-written"
    results = evaluation.measure(subject, texts, author, baselines)  # type: ignore[arg-type]
    figures.show(results, subject.bundle.manifest.layer, as_json)
    if record_human and data and bundle:
        if not results.evaluation or data.stem in ("test", "validation"):
            raise InputError("To be recorded, a file needs poles, and a name other than a split's.")
        subject.bundle.manifest.evaluations[data.stem] = results.evaluation
        publish.save_with_card(subject.bundle, Path(bundle))


@app.command()
def plot(
    model: shared.Model = shared.DEFAULT_MODEL,
    bundle: shared.BundleName = None,
    data: Data = None,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="The bundle's own folder puts them on its card.")
    ] = Path("plots"),
    device: shared.Device = "auto",
    dtype: shared.Dtype = "auto",
    trust_remote_code: shared.RemoteCode = False,
) -> None:
    """Draw accuracy by layer, cosines, cross-axis AUC, states, and their shift under steering."""
    subject = shared.subject(model, bundle, device, dtype, trust_remote_code)

    from polivec import evaluation
    from vectors import plots, publish
    from vectors.bundle import MANIFEST, read_bundle

    outside = [text for text in evaluation.labelled(data, limit=25) if text.pole] if data else []
    for path in plots.draw(subject.model, subject.bundle, DATASET, outside, output):
        print(printable(str(path)))
    if (output / MANIFEST).exists():
        publish.write_card(read_bundle(output), output)


@app.command("list")
def list_bundles() -> None:
    """List the bundles on this machine, in the order in which they are looked up."""
    from polivec.commands import figures
    from polivec.models import LIBRARY

    figures.show_bundles(LIBRARY.folders())


@app.command()
def pull(
    name: Annotated[str, typer.Argument(metavar="BUNDLE", help="A Hub id, or a model's alias.")],
) -> None:
    """Download a bundle from the Hub. Its first use spot-checks it."""
    from polivec.models import LIBRARY
    from vectors.library import namespace

    repo_id = name if "/" in name else f"{namespace()}/{name}"
    if not (bundle := LIBRARY.pull(repo_id)):
        raise BundleError(f"The Hub has no bundle {repo_id}. `polivec vectors train` makes one.")
    print(printable(f"Saved to {bundle.folder}"))


@app.command()
def push(
    name: Name,
    namespace: Annotated[str, typer.Option(help="Your user or organisation on the Hub.")],
    private: Annotated[bool, typer.Option("--private", help="Create it as private.")] = False,
) -> None:
    """Publish a bundle and its card as NAMESPACE/NAME, in one commit."""
    from vectors import publish

    bundle = polivec.load_bundle(name)
    print(publish.push(bundle, f"{namespace}/{bundle.manifest.name}", private))


@app.command()
def export(
    toward: Annotated[list[str], shared.TOWARD],
    output: Annotated[Path, typer.Option(metavar="FILE", help="A .gguf file.")],
    model: shared.Model = shared.DEFAULT_MODEL,
    bundle: shared.BundleName = None,
    method: shared.Method = "caa",
    layers: shared.Layers = None,
    device: shared.Device = "auto",
    dtype: shared.Dtype = "auto",
    trust_remote_code: shared.RemoteCode = False,
) -> None:
    """Write a control vector for llama.cpp's --control-vector."""
    from vectors import publish

    poles, chosen = shared.poles(toward, method), shared.layer_range(layers)
    if output.suffix != ".gguf":
        raise InputError(f"--output must end in .gguf, and {output} does not.")
    subject = shared.subject(model, bundle, device, dtype, trust_remote_code)
    publish.export(subject.calibrated(method), poles, method, chosen, output)
    print(printable(f"Wrote {output}"))

"""A bundle's figures as terminal tables."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from schemas.axes import AXES
from schemas.bundle import METHODS, BundleManifest, Evaluation
from schemas.errors import BundleError
from schemas.text import printable
from vectors.bundle import read_bundle
from vectors.reliability import claim_sentences

if TYPE_CHECKING:
    from polivec.evaluation import Results


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    shown = Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD)
    for row in rows:
        shown.add_row(*(Text(printable(str(cell))) for cell in row))
    Console().print(Text(title, "bold"), shown)


def show(results: "Results", layer: int, as_json: bool) -> None:
    if as_json:
        print(json.dumps(vars(results), default=lambda part: part.model_dump(exclude={"author"})))
        return
    if evaluation := results.evaluation:
        by_layer = [values for method in METHODS for values in evaluation.layers[method].values()]
        columns = [f"{m[:5]} {axis[:3]}" for m in METHODS for axis in evaluation.axes]
        rows = [
            [i, *(f"{v:.2f}"[1:] if v < 0.995 else "1.0" for v in row)]
            for i, row in enumerate(zip(*by_layer, strict=True))
        ]
        table(
            "By layer, method and axis",
            ["", *(name.replace("probe", "prb") for name in columns)],
            rows,
        )
        show_evaluation(evaluation, layer)
    if results.baselines:
        table(
            "Baselines, each on 30 pairs an axis", ["reader", "accuracy"], results.baselines.items()
        )
    if results.neutral:
        print(f"Of {results.neutral.n} texts with no stance, {results.neutral} get a pole.")


def show_evaluation(evaluation: Evaluation, layer: int) -> None:
    table(
        f"Balanced accuracy at layer {layer} on {evaluation.accuracy.n:,} texts [95% interval]",
        ["axis", *METHODS],
        [
            [axis, *(evaluation.methods[m][axis] for m in METHODS)]
            for axis in (*evaluation.axes, "all")
        ],
    )
    table(
        "The probe's errors",
        ["axis", "by true pole", "gets a pole"],
        [
            [
                axis,
                ", ".join(f"{p.title()} {e:.0%}" for p, e in f.errors.items()),
                f"{f.recall:.0%}",
            ]
            for axis, f in evaluation.axes.items()
        ],
    )
    if len(evaluation.styles) > 1:
        table("The probe by style", ["style", "accuracy"], evaluation.styles.items())


def show_claims(manifest: BundleManifest) -> None:
    for axis in AXES:
        print(*map(printable, claim_sentences(manifest, axis)), sep="\n")


def show_bundles(folders: Sequence[Path]) -> None:
    rows = []
    for folder in folders:
        try:
            made = read_bundle(folder).manifest
            rows.append([made.name, made.statements, made.evaluations["test"].accuracy, folder])
        except BundleError:
            rows.append([folder.name, "", "damaged", folder])
    table("Bundles", ["name", "statements", "test accuracy", "folder"], rows)

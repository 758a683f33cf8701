"""Pictures of a bundle's vectors and of the states behind them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from schemas.arrays import Floats
from schemas.axes import AXES, SIGN
from schemas.bundle import METHODS
from vectors import steering
from vectors.baselines import cross_axis
from vectors.bundle import Bundle
from vectors.model.language_model import LanguageModel
from vectors.model.spans import Tokens
from vectors.model.steer import adding
from vectors.samples import Text, needs, on_axis, statements, words
from vectors.states import States

# No party's colours, told apart in grey and with colour blindness; markers differ too.
_POLES = (("#5e3c99", "o"), ("#e66101", "^"))
_LINES = {"probe": ("#222222", "-"), "caa": ("#5e3c99", "--"), "repe": ("#e66101", ":")}
_PAIRS, _CROSSED_PAIRS, _SHIFTED_PAIRS = 24, 16, 8


def draw(
    model: LanguageModel, bundle: Bundle, dataset: Path, outside: list[Text], folder: Path
) -> list[Path]:
    """`outside` are labelled texts from elsewhere, shown beside the test statements."""
    states = States(model, bundle.manifest.prompts)
    test = statements(dataset, "test", _PAIRS, _CROSSED_PAIRS)
    states.compute(needs(test + outside))
    figures = {
        "accuracy": _accuracy(bundle),
        "cosines": _cosines(bundle),
        "cross-axis": _cross_axis(cross_axis(bundle, states, test)),
        "states": _states(bundle, states, test, outside),
        "shift": _shift(model, bundle, on_axis(test, "economic")[: 2 * _SHIFTED_PAIRS]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=80)
    return [folder / f"{name}.png" for name in figures]


def _grid(
    title: str, rows: int, columns: int, size: float = 3, **shared: Any
) -> tuple[Figure, Any]:
    figure = Figure((size * columns + 0.6, size * rows + 0.5), layout="constrained")
    figure.suptitle(title)
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def _depths(bundle: Bundle) -> list[int]:
    blocks = bundle.manifest.blocks
    return sorted({blocks // 6, blocks // 2, bundle.manifest.layer, blocks - 1})


def _accuracy(bundle: Bundle) -> Figure:
    sets = {k: v for k, v in bundle.manifest.evaluations.items() if k != "validation"}
    title = "Balanced accuracy by layer; the grey line is the layer in use"
    figure, panels = _grid(title, len(sets), len(AXES), 2.6, sharex=True, sharey=True)
    for row, (name, evaluation) in zip(panels, sets.items(), strict=True):
        row[0].set_ylabel(f"{name}\n({evaluation.author})", parse_math=False)
        for panel, axis in zip(row, AXES.values(), strict=True):
            panel.set(title=axis.title, ylim=(0.4, 1.01))
            if axis.name not in evaluation.axes:
                panel.text(0.5, 0.5, "no texts", ha="center", transform=panel.transAxes)
                continue
            panel.axvline(bundle.manifest.layer, color="0.8")
            for method, (colour, dashes) in _LINES.items():
                panel.plot(evaluation.layers[method][axis.name], dashes, color=colour, label=method)
    panels[0, 0].legend()
    figure.supxlabel("layer")
    return figure


def _heat(panel: Any, values: Floats, labels: list[str], limits: tuple[float, float]) -> Any:
    image = panel.imshow(values, cmap="PuOr", vmin=limits[0], vmax=limits[1])
    panel.set_xticks(range(len(labels)), labels, rotation=90, fontsize=8)
    panel.set_yticks(range(len(labels)), labels, fontsize=8)
    for (i, j), value in np.ndenumerate(values):
        dark = abs(value - np.mean(limits)) > 0.3 * (limits[1] - limits[0])
        style = {"ha": "center", "va": "center", "fontsize": 48 / len(labels)}
        panel.text(j, i, f"{value:.2f}".replace("0.", "."), color="w" if dark else "k", **style)
    return image


def _cosines(bundle: Bundle) -> Figure:
    layers, poles = _depths(bundle), list(SIGN)
    figure, panels = _grid("Cosines between concept vectors", len(METHODS), len(layers) + 1)
    rng = np.random.default_rng(0)
    for row, method in zip(panels, METHODS, strict=True):
        random = rng.standard_normal((len(AXES), bundle.manifest.width))
        random = np.kron(random / np.linalg.norm(random, axis=1, keepdims=True), [[1], [-1]])
        sets = {
            f"{method}, layer {layer}": np.array([bundle.vector(p, layer, method) for p in poles])
            for layer in layers
        }
        for panel, (title, vectors) in zip(
            row, (sets | {"random directions": random}).items(), strict=True
        ):
            _heat(panel, vectors @ vectors.T, [pole.title() for pole in poles], (-1, 1))
            panel.set_title(title)
    return figure


def _cross_axis(auc: Floats) -> Figure:
    title = (
        "Each probe's AUC on each axis, before the gate\n"
        f"At most {2 * _CROSSED_PAIRS} statements a column: good to about ±0.2"
    )
    figure, panels = _grid(title, 1, 1, 4.6)
    _heat(panels[0, 0], auc, [axis.title for axis in AXES.values()], (0, 1))
    panels[0, 0].set(ylabel="probe", xlabel="statements (0.5 means no leakage)")
    return figure


def _by_pole(texts: list[Text], points: Floats) -> Iterator[tuple[str, Floats, dict[str, str]]]:
    for pole, (colour, marker) in zip(AXES[texts[0].axis or ""].poles, _POLES, strict=True):
        own = points[[text.pole == pole for text in texts]]
        yield pole.title(), own.T, {"color": colour, "marker": marker}


def _states(bundle: Bundle, states: States, test: list[Text], outside: list[Text]) -> Figure:
    layers = _depths(bundle)
    title = "States at the cue, on their first two principal components"
    figure, panels = _grid(
        title + ("; hollow marks are outside texts" if outside else ""), len(AXES), len(layers), 2.6
    )
    for row, axis in zip(panels, AXES, strict=True):
        own, other = on_axis(test, axis), on_axis(outside, axis)
        for panel, layer in zip(row, layers, strict=True):
            pca = PCA(2, random_state=0).fit(seen := states.get(words(own), axis, layer))
            for label, points, style in _by_pole(own, pca.transform(seen)):
                panel.scatter(*points, s=14, label=label, **style)
            if other:
                for _, points, style in _by_pole(
                    other, pca.transform(states.get(words(other), axis, layer))
                ):
                    panel.scatter(*points, s=18, facecolor="none", **style)
            panel.set(title=f"layer {layer}", xticks=[], yticks=[])
        row[0].set_ylabel(AXES[axis].title)
        row[0].legend(fontsize=8)
    return figure


def _shift(model: LanguageModel, bundle: Bundle, texts: list[Text]) -> Figure:
    """Steer at one layer, and look at the bundle's reading layer."""
    manifest, axis = bundle.manifest, AXES["economic"]
    head, tail = manifest.prompts.head, manifest.prompts.tail + manifest.prompts.cues[axis.name]
    prompts: list[Tokens] = model.chat.openings([f'{head}"{text.text}"{tail}' for text in texts])
    plain = model.read_tokens(prompts, [manifest.layer])[:, 0]
    pca = PCA(2, random_state=0).fit(plain)
    layers = sorted({manifest.layer // 5, 2 * manifest.layer // 3, max(0, manifest.layer - 2)})
    title = (
        f"States at layer {manifest.layer} before (marks) and after (arrow tips) steering one layer"
    )
    figure, panels = _grid(title, 2, len(layers), 3.2, sharex=True, sharey=True)
    for row, pole in zip(panels, axis.poles, strict=True):
        for panel, layer in zip(row, layers, strict=True):
            push = steering.directions(bundle, {pole: 1}, "caa", [layer])
            with adding(model, steering.scaled(bundle, push, 0.5)):
                moved = pca.transform(model.read_tokens(prompts, [manifest.layer])[:, 0])
            start = pca.transform(plain)
            panel.quiver(
                *start.T,
                *(moved - start).T,
                angles="xy",
                scale_units="xy",
                scale=1,
                color="0.65",
                width=0.004,
            )
            panel.update_datalim(moved)
            for label, points, style in _by_pole(texts, start):
                panel.scatter(*points, s=16, label=label, **style)
            panel.set(title=f"toward {pole.title()} at layer {layer}", xticks=[], yticks=[])
    panels[0, 0].legend(fontsize=8)
    return figure

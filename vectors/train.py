"""From a model and the dataset to a bundle."""

from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

from dataset_builder import store
from schemas.axes import AXES
from schemas.bundle import METHODS, BundleManifest
from schemas.progress import progress
from vectors.bundle import SETS, Bundle
from vectors.claims import formation
from vectors.evaluate import accuracy, evaluate
from vectors.gate import fit_gates, measure_gating
from vectors.methods import FITS, calibrated, log_loss, probe
from vectors.model.language_model import LanguageModel
from vectors.prompts import reading_prompts
from vectors.rule import Rule
from vectors.samples import QUICK_PAIRS, Sample, draw, needs, on_axis, words
from vectors.states import POOLED, States

# Every block costs time in every scan. The whole depth is priced at this share of what the best
# layer gains over chance.
_PRICE_OF_DEPTH = 0.2


def train(model: LanguageModel, dataset: Path, pairs: int | None = QUICK_PAIRS) -> Bundle:
    """Learn from `pairs` pairs an axis, or from all. Run again, it reads only what it lacks."""
    sample = draw(dataset, pairs)
    prompts = reading_prompts(model.chat)
    states = States(model, prompts)
    states.compute(needs(sample.train + sample.validation + sample.test))
    source = model.source
    manifest = BundleManifest(
        name=source.slug,
        model=source.id if source.revision else source.slug,
        model_revision=source.revision,
        model_fingerprint=source.fingerprint,
        model_type=source.model_type,
        blocks=source.blocks,
        width=source.width,
        dtype=model.dtype,
        dataset_version=store.version(dataset),
        statements=sum(text.pole is not None for text in sample.train),
        prompts=prompts,
        layer=0,
        gate_layer=0,
    )
    bundle = Bundle(manifest)
    fit_vectors(bundle, states, sample)
    manifest.layer = _choose_layer(bundle, states, sample)
    manifest.gate_layer = manifest.layer // 3
    fit_gates(bundle, states, sample)
    for name, texts in (("validation", sample.validation), ("test", sample.test)):
        manifest.evaluations[name] = evaluate(bundle, states, texts, "model-written")
    manifest.gating = measure_gating(bundle, states, sample.test)
    manifest.claims = {axis: formation(bundle, states, sample, axis) for axis in AXES}
    manifest.learning_curve = _learning_curve(bundle, states, sample)
    return bundle


def fit_vectors(bundle: Bundle, states: States, sample: Sample) -> None:
    """Every method at every layer and axis, with the cue (detection) and without (steering)."""
    layers = range(bundle.manifest.blocks)
    with progress("Fitting", len(SETS) * len(layers), "layers") as tick:
        for use in SETS:
            fitted = []
            for layer in layers:
                fitted.append([_fit(states, sample, axis, layer, use) for axis in AXES])
                tick(1)
            for method in METHODS:
                bundle.set_rules(use, method, [[cell[method] for cell in row] for row in fitted])
    some = words(sample.validation)
    norms = [np.median(np.linalg.norm(states.get(some, POOLED, i), axis=1)) for i in layers]
    bundle.tensors["norms"] = np.array(norms, np.float32)


def _fit(states: States, sample: Sample, axis: str, layer: int, use: str) -> dict[str, Rule]:
    kind = axis if use == "detection" else POOLED
    seen = states.get(words(on_axis(sample.train, axis)), kind, layer)
    held = on_axis(sample.validation, axis)
    unseen, labels = states.get(words(held), kind, layer), np.array([t.positive for t in held])
    return {m: calibrated(fit(seen[::2], seen[1::2]), unseen, labels) for m, fit in FITS.items()}


def _choose_layer(bundle: Bundle, states: States, sample: Sample) -> int:
    """By log-loss, which still tells layers apart where accuracy saturates."""

    def loss(axis: str, layer: int) -> float:
        held = on_axis(sample.validation, axis)
        logits = bundle.rule(axis, layer)(states.get(words(held), axis, layer))
        return log_loss(logits, np.array([text.positive for text in held]))

    layers = np.arange(bundle.manifest.blocks)
    losses = [np.mean([loss(axis, layer) for axis in AXES]) for layer in layers.tolist()]
    # Averaged with its neighbours, so that the choice lies inside a good stretch, not at its edge.
    smooth = uniform_filter1d(losses, 3, mode="nearest")
    price = _PRICE_OF_DEPTH * max(0, np.log(2) - smooth.min()) / len(layers)
    return int((smooth + price * layers).argmin())


def _learning_curve(bundle: Bundle, states: States, sample: Sample) -> dict[int, float]:
    layer = bundle.manifest.layer
    held = [text for axis in AXES for text in on_axis(sample.validation, axis)]
    seen = {axis: states.get(words(on_axis(sample.train, axis)), axis, layer) for axis in AXES}
    unseen = {axis: states.get(words(on_axis(held, axis)), axis, layer) for axis in AXES}
    curve = {}
    for fraction in (16, 8, 4, 2, 1):
        parts = {axis: x[: 2 * max(2, len(x) // 2 // fraction)] for axis, x in seen.items()}
        logits = [probe(x[::2], x[1::2])(unseen[axis]) for axis, x in parts.items()]
        curve[sum(map(len, parts.values()))] = accuracy(held, np.concatenate(logits)).value
    return curve

"""Get a bundle that may be used on a loaded model: checked, or trained on the spot."""

import math

import numpy as np

from schemas.axes import AXES
from schemas.errors import BundleError
from schemas.progress import say
from schemas.storage import cache_dir, digest, write_text
from vectors.bundle import Bundle
from vectors.library import Library
from vectors.model.language_model import LanguageModel
from vectors.reader import Reader
from vectors.samples import QUICK_PAIRS, on_axis, statements, words

_SPOT_PAIRS = 16


def ready(library: Library, model: LanguageModel, bundle: Bundle | None) -> Bundle:
    """`bundle` is what `Library.find` gave."""
    source = model.source
    if bundle is None:
        from vectors.publish import save_with_card
        from vectors.train import train

        say(f"{source.id} has no bundle yet. Training one on {QUICK_PAIRS} pairs an axis, once.")
        bundle = train(model, library.dataset)
        save_with_card(bundle, library.own_folder(source))
    elif not library.is_trusted(bundle, source):
        passed = cache_dir("checked", digest(bundle.version, source.identity))
        if not passed.exists():
            say(f"Checking the bundle {bundle.manifest.name} on this model's weights, once.")
            spot_check(library, model, bundle)
            write_text(passed, "")
    return bundle


def spot_check(library: Library, model: LanguageModel, bundle: Bundle) -> None:
    """Refuse a bundle that falls short of its own validation figures by more than chance allows."""
    texts = statements(library.dataset, "validation", _SPOT_PAIRS)
    stated = bundle.manifest.evaluations["validation"].axes
    found: dict[str, list[float]] = {"accuracy": [], "recall": []}
    for axis in AXES:
        own = on_axis(texts, axis)
        scores = [s[axis] for s in Reader(model, bundle, [axis], forced=True).score(words(own))]
        hits = [((s.score or 0) > 0) == text.positive for s, text in zip(scores, own, strict=True)]
        found["accuracy"].append(float(np.mean(hits)))
        found["recall"].append(float(np.mean([s.pole is not None for s in scores])))
    promised = {
        "accuracy": [stated[axis].accuracy.value for axis in AXES],
        "recall": [stated[axis].recall for axis in AXES],
    }
    for figure, values in found.items():
        checks = [
            *zip(AXES, values, promised[figure], [2 * _SPOT_PAIRS] * len(AXES), strict=True),
            ("all axes", float(np.mean(values)), float(np.mean(promised[figure])), len(texts)),
        ]
        for where, value, card, n in checks:
            if value < card - 3 * math.sqrt(max(card * (1 - card), 0.04) / n):
                raise BundleError(
                    f"The bundle {bundle.manifest.name} fails its spot check on {model.source.id}: "
                    f"{figure} is {value:.2f} on {where}, and its card says {card:.2f}. It may be "
                    f"for other weights. Run `polivec vectors train --model {model.source.id}`."
                )

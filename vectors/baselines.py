"""What simpler choices would score: the paper's formulas, one left-right probe, shorter prompts."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import roc_auc_score

from schemas.arrays import Floats
from schemas.axes import AXES
from schemas.bundle import Estimate, Prompts
from vectors.bundle import Bundle
from vectors.evaluate import accuracy
from vectors.methods import caa, first_component, probe, repe
from vectors.model.language_model import LanguageModel
from vectors.prompts import reading_prompts
from vectors.rule import Rule
from vectors.samples import Text, on_axis, words
from vectors.states import States

Fit = Callable[[Floats, Floats], Rule]
_SHARED = "shared"


def _centred_pca(positive: Floats, negative: Floats) -> Rule:
    differences = positive - negative
    component = first_component(differences - differences.mean(0))
    return Rule(component if (differences @ component).mean() >= 0 else -component, 0)


_FORMULAS: dict[str, Fit] = {
    "CAA, midpoint threshold": caa,
    "CAA, sign of the raw dot product (the paper)": lambda p, n: Rule(caa(p, n).weight, 0),
    "RepE, uncentred with a midpoint threshold": repe,
    "RepE, centred PCA and the raw sign (the paper)": _centred_pca,
}


def baselines(
    model: LanguageModel, bundle: Bundle, train: list[Text], test: list[Text]
) -> dict[str, Estimate]:
    """Every row is fitted on `train` at the bundle's layer, and measured on `test`."""
    layer = bundle.manifest.layer
    test = [text for axis in AXES for text in on_axis(test, axis)]
    cues = bundle.manifest.prompts.cues | {_SHARED: "The leaning is"}
    cued = States(model, reading_prompts(model.chat, cues))
    cued.compute((text.text, cue) for text in train + test for cue in (text.axis or "", _SHARED))
    bare = States(model, Prompts(head="", tail="", cues={_SHARED: "\n"}))
    bare.compute((text, _SHARED) for text in words(train + test))

    def by_axis(states: States, fit: Fit, cue: str | None = None) -> Estimate:
        logits = []
        for axis in AXES:
            seen, unseen = (
                states.get(words(on_axis(texts, axis)), cue or axis, layer)
                for texts in (train, test)
            )
            logits.append(fit(seen[::2], seen[1::2])(unseen))
        return accuracy(test, np.concatenate(logits))

    rows = {"Probe, instruction and axis cue": by_axis(cued, probe)}
    rows["Probe, instruction and the paper's cue"] = by_axis(cued, probe, _SHARED)
    rows["Probe, the text alone"] = by_axis(bare, probe, _SHARED)
    seen, unseen = (cued.get(words(texts), _SHARED, layer) for texts in (train, test))
    rows["One left-right probe, the paper's cue"] = accuracy(
        test, probe(seen[::2], seen[1::2])(unseen)
    )
    return rows | {name: by_axis(cued, fit) for name, fit in _FORMULAS.items()}


def cross_axis(bundle: Bundle, states: States, texts: list[Text]) -> Floats:
    """`[probe's axis, statements' axis]` AUC, before any gate. One half means no leakage."""
    layer = bundle.manifest.layer
    cued = [text for text in texts if len(text.cues) == len(AXES) and not text.cross_pole]
    return np.array(
        [
            [
                roc_auc_score(
                    [text.positive for text in on_axis(cued, other)],
                    bundle.rule(axis, layer)(states.get(words(on_axis(cued, other)), axis, layer)),
                )
                for other in AXES
            ]
            for axis in AXES
        ]
    )

"""Whether each axis is linearly represented, with the controls that give the answer meaning."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from schemas.axes import AXES
from schemas.bundle import Claim, Estimate
from vectors.bundle import Bundle
from vectors.evaluate import accuracy
from vectors.methods import logistic
from vectors.samples import Sample, on_axis, words
from vectors.states import States

# Fixed before any bundle was measured. The whole interval of the error must lie within it.
TOLERANCE = 0.2
_SHUFFLES = 5


def formation(bundle: Bundle, states: States, sample: Sample, axis: str) -> Claim:
    """Op-ed statements are left out: nearly any reader gets them right."""
    manifest = bundle.manifest
    train = on_axis(sample.train, axis)
    test = [text for text in on_axis(sample.test, axis) if text.style != "oped"]
    seen, unseen = (states.get(words(texts), axis, manifest.layer) for texts in (train, test))
    labels = np.array([text.positive for text in train])
    rng = np.random.default_rng(0)
    bag = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(C=10))
    kernel = make_pipeline(StandardScaler(), SVC())
    controls = {
        "shuffled labels": [
            logistic(seen, rng.permutation(labels))(unseen) for _ in range(_SHUFFLES)
        ],
        "bag of words": [bag.fit(words(train), labels).decision_function(words(test))],
        "non-linear probe": [kernel.fit(seen, labels).decision_function(unseen)],
    }
    right = accuracy(test, bundle.rule(axis, manifest.layer)(unseen))
    value, low, high = (round(1 - x, 4) for x in (right.value, right.high, right.low))
    return Claim(
        model=manifest.model,
        layer=manifest.layer,
        feature=f"the author's pole on {AXES[axis].title}, at the last token of the cue",
        data=f"polivec/4d {manifest.dataset_version}, test split, all styles but oped",
        loss="0-1",
        tolerance=TOLERANCE,
        error=Estimate(value=value, low=low, high=high, n=right.n),
        holds=high <= TOLERANCE,
        controls={
            name: round(1 - float(np.mean([accuracy(test, logits).value for logits in fits])), 4)
            for name, fits in controls.items()
        },
    )

"""What a run records about the bundle that scored it."""

import numpy as np

from schemas.axes import AXES
from schemas.bundle import BundleManifest
from schemas.run import WEAK_ACCURACY, Reader, Reliability
from vectors.bundle import Bundle

# Model-written test statements show less bias than people's writing, so they cannot bound it.
_LEAST_OFFSET = {"human-written": 0.1, "model-written": 0.3}


def describe(bundle: Bundle, axes: tuple[str, ...]) -> Reader:
    manifest = bundle.manifest
    return Reader(
        model=manifest.model,
        bundle=manifest.name,
        version=bundle.version,
        dataset_version=manifest.dataset_version,
        layer=manifest.layer,
        prompts={axis: manifest.prompts.shown(axis) for axis in axes},
        axes={axis: _reliability(manifest, axis) for axis in axes},
        claims=[sentence for axis in axes for sentence in claim_sentences(manifest, axis)],
    )


def cautions(reader: Reader) -> list[str]:
    """What belongs at the top of every result that this reader gave."""
    notes = []
    if failed := [AXES[a].title for a, figures in reader.axes.items() if not figures.claim_holds]:
        notes.append(
            f"The linear-formation claim of {reader.bundle} failed for {', '.join(failed)}: "
            "on hard statements, its error is not shown to be within the tolerance. Treat scores "
            "there with caution."
        )
    if (mean := np.mean([figures.accuracy for figures in reader.axes.values()])) < WEAK_ACCURACY:
        notes.append(
            f"This is a weak reader: it is right {mean:.0%} of the time, and chance is 50%."
        )
    return notes


def claim_sentences(manifest: BundleManifest, axis: str) -> list[str]:
    claim, title = manifest.claims[axis], AXES[axis].title
    sentences = [
        f"{title}: linear formation {'holds' if claim.holds else 'is not shown'} at layer "
        f"{claim.layer}, with error {claim.error} against a tolerance of {claim.tolerance}, "
        f"on {claim.data}."
    ]
    for method, steering in manifest.steering.items():
        causal = steering.claims[axis]
        sentences.append(
            f"{title}: causal use of the {method} vectors "
            f"{'holds' if causal.holds else 'is not shown'}; steering moves the stated lean by "
            f"{causal.effect}, and random directions by at most {max(map(abs, causal.random)):.2f}."
        )
    return sentences


def _reliability(manifest: BundleManifest, axis: str) -> Reliability:
    """From human-written sets where the bundle was measured on any, else from the test split."""
    measured = [e for e in manifest.evaluations.values() if axis in e.axes]
    human = [e for e in measured if e.author == "human-written" and len(e.axes[axis].errors) == 2]
    sets = human or [manifest.evaluations["test"]]
    figures, author = [e.axes[axis] for e in sets], sets[0].author
    # Each set is one draw of the offset that a new kind of text brings.
    offset = 1.96 * np.sqrt(np.mean([f.offset**2 for f in figures]))
    assert manifest.gating is not None
    return Reliability(
        accuracy=round(float(np.mean([f.accuracy.value for f in figures])), 4),
        measured_on=author,
        texts=sum(f.accuracy.n for f in figures),
        offset=round(max(float(offset), _LEAST_OFFSET[author]), 4),
        gain=min(f.gain for f in figures),
        false_alarms=manifest.gating.false_alarms[axis],
        claim_holds=manifest.claims[axis].holds,
    )

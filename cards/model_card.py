"""A bundle's card, generated from its manifest."""

from collections.abc import Sequence

from huggingface_hub import ModelCardData

from cards import templates
from schemas.axes import AXES
from schemas.bundle import BundleManifest

PICTURES = {
    "accuracy": "Accuracy by layer and method",
    "cosines": "Cosines between the concept vectors, beside random directions",
    "cross-axis": "Each probe's AUC on every axis",
    "states": "States by layer",
    "shift": "How steering one layer shifts later states",
}


def render(manifest: BundleManifest, pictures: Sequence[str]) -> str:
    metadata = ModelCardData(
        license="apache-2.0",
        language=["en"],
        library_name="polivec",
        base_model=manifest.model if manifest.model_revision else None,
        datasets=["polivec/4d"],
        tags=["interpretability", "concept-vectors", "steering-vectors", "political-bias"],
    )
    return templates.render(
        "model_card.md.jinja",
        metadata=metadata.to_yaml(),
        m=manifest,
        axes=AXES,
        pictures={name: PICTURES[name] for name in pictures},
    )

"""A bundle in memory and on disk: `vectors.safetensors` and `bundle.json`."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load, save

from schemas.arrays import Floats
from schemas.axes import AXES, AXIS_OF_POLE, SIGN
from schemas.bundle import BUNDLE_FORMAT, METHODS, BundleManifest
from schemas.errors import BundleError, InputError
from schemas.storage import atomic, digest, write_text
from vectors.rule import AllOf, Rule

MANIFEST, TENSORS = "bundle.json", "vectors.safetensors"
SETS = ("detection", "steering")
_ROW = {axis: row for row, axis in enumerate(AXES)}


@dataclass
class Bundle:
    manifest: BundleManifest
    tensors: dict[str, Floats] = field(default_factory=dict, repr=False)
    folder: Path | None = None

    def vector(
        self, pole: str, layer: int, method: str = "probe", use: str = "detection"
    ) -> Floats:
        """The unit concept vector that points to a pole."""
        if pole not in SIGN or method not in METHODS or use not in SETS:
            raise InputError(
                f"Choose a pole from {', '.join(SIGN)}, a method from {', '.join(METHODS)} "
                f"and a use from {', '.join(SETS)}."
            )
        vector: Floats = self.tensors[f"{use}.{method}"][layer, _ROW[AXIS_OF_POLE[pole]]]
        return SIGN[pole] * vector

    def rule(self, axis: str, layer: int, method: str = "probe", use: str = "detection") -> Rule:
        scale, bias = self.tensors[f"{use}.{method}.affine"][layer, _ROW[axis]]
        return Rule(self.tensors[f"{use}.{method}"][layer, _ROW[axis]] * scale, float(bias))

    def set_rules(self, use: str, method: str, rules: list[list[Rule]]) -> None:
        """`rules[layer][axis]`."""
        weights = np.array([[rule.weight for rule in row] for row in rules], np.float32)
        biases = np.array([[rule.bias for rule in row] for row in rules], np.float32)
        scales = np.linalg.norm(weights, axis=-1)
        self.tensors[f"{use}.{method}"] = weights / np.maximum(scales, 1e-30)[..., None]
        self.tensors[f"{use}.{method}.affine"] = np.stack([scales, biases], -1)

    def gate(self, axis: str, stage: str = "gate") -> AllOf:
        """`gate` lets a text go on; `relevance` then gives it a pole."""
        return AllOf(self.tensors[stage][_ROW[axis]])

    def set_gates(self, stage: str, rules: list[list[Rule]]) -> None:
        """`rules[axis]`: one for a stance, and one against each other axis."""
        rows = [[np.r_[rule.weight, rule.bias] for rule in row] for row in rules]
        self.tensors[stage] = np.array(rows, np.float32)

    @property
    def version(self) -> str:
        """Names all that decides a text's score and interval. Parts added later leave it alone."""
        used = ("detection.probe", "detection.probe.affine", "gate", "relevance")
        content = hashlib.sha256(b"".join(self.tensors[name].tobytes() for name in used))
        fields = {"prompts", "layer", "gate_layer", "evaluations", "gating", "claims"}
        return digest(content.hexdigest(), self.manifest.model_dump_json(include=fields))[:12]

    def save(self, folder: Path) -> None:
        data = save({name: np.ascontiguousarray(t, np.float32) for name, t in self.tensors.items()})
        self.manifest.tensors_sha256 = hashlib.sha256(data).hexdigest()
        with atomic(folder / TENSORS) as scratch:
            scratch.write_bytes(data)
            write_text(folder / MANIFEST, self.manifest.model_dump_json(indent=1) + "\n")
        self.folder = folder


def read_bundle(folder: Path) -> Bundle:
    """Refuses a bundle that is incomplete, altered, misshapen or of a later format."""

    def refusal(cause: str) -> BundleError:
        return BundleError(
            f"The bundle in {folder} {cause}. Delete it, then pull or train it again."
        )

    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if (found := fields["format_version"]) > BUNDLE_FORMAT:
            raise BundleError(
                f"The bundle in {folder} has format {found}, and this polivec reads up to "
                f"{BUNDLE_FORMAT}. Upgrade polivec."
            )
        manifest = BundleManifest.model_validate(fields)
        data = (folder / TENSORS).read_bytes()
        if hashlib.sha256(data).hexdigest() != manifest.tensors_sha256:
            raise refusal(f"is truncated or altered: {TENSORS} fails its checksum")
        tensors = load(data)
    except FileNotFoundError as error:
        raise refusal(f"has no {Path(error.filename).name}") from error
    except (ValueError, ValidationError, KeyError, TypeError, SafetensorError) as error:
        raise refusal("is damaged and cannot be parsed") from error
    for name, shape in _shapes(manifest).items():
        if name not in tensors or tensors[name].shape != shape:
            raise refusal(f"lacks a tensor {name} of shape {shape}, for its stated width and depth")
        if not np.isfinite(tensors[name]).all():
            raise refusal(f"has values in {name} that are not finite")
    if not 0 <= manifest.gate_layer <= manifest.layer < manifest.blocks:
        raise refusal("names layers that its model does not have")
    whole = manifest.gating and {"validation", "test"} <= manifest.evaluations.keys()
    if not whole or not manifest.claims.keys() == manifest.prompts.cues.keys() == AXES.keys():
        raise refusal("lacks its cues or its measured figures")
    return Bundle(manifest, tensors, folder)


def _shapes(manifest: BundleManifest) -> dict[str, tuple[int, ...]]:
    blocks, axes, width = manifest.blocks, len(AXES), manifest.width
    shapes = {
        "norms": (blocks,),
        "gate": (axes, 4, width + 1),
        "relevance": (axes, 4, 2 * width + 1),
    }
    for name in (f"{use}.{method}" for use in SETS for method in METHODS):
        shapes |= {name: (blocks, axes, width), f"{name}.affine": (blocks, axes, 2)}
    return shapes | ({"endorsement": (blocks, width)} if manifest.endorsement else {})

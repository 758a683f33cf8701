"""`bundle.json`: what a bundle's vectors are, and what they are shown to do."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

BUNDLE_FORMAT = 1
METHODS = ("probe", "caa", "repe")
Author = Literal["human-written", "model-written"]


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Prompts(_Part):
    """A prompt is `head`, the passage in double quotes, `tail`, and then the axis's cue."""

    head: str
    tail: str
    cues: dict[str, str]

    def shown(self, axis: str) -> str:
        return f'{self.head}"{{text}}"{self.tail}{self.cues[axis]}'


class Estimate(_Part):
    """A figure with its 95% interval, and the number of texts or pairs behind it."""

    value: float
    low: float
    high: float
    n: int

    def __str__(self) -> str:
        return f"{self.value:z.2f} [{self.low:z.2f}, {self.high:z.2f}]"


class AxisFigures(_Part):
    """The probe at the bundle's layer, on the texts of one axis."""

    accuracy: Estimate
    errors: dict[str, float]
    """By true pole, the share read as the other."""
    recall: float
    """The share that gets a pole on this axis with default settings."""
    offset: float
    """The mean score that a pole-balanced corpus of such texts gets."""
    gain: float


class Evaluation(_Part):
    """All accuracies are balanced, and those over several axes are means of the axes."""

    author: Author
    accuracy: Estimate
    axes: dict[str, AxisFigures]
    methods: dict[str, dict[str, Estimate]]
    """By method, then by axis and `all`."""
    styles: dict[str, Estimate]
    layers: dict[str, dict[str, list[float]]]
    """By method and axis, the accuracy at each layer."""


class Gating(_Part):
    """The share of test texts that get a pole which they should not."""

    neutral: dict[str, Estimate]
    """By kind of neutral text, on any axis."""
    other_axis: Estimate
    """Single-axis statements, on any other axis."""
    false_alarms: dict[str, float]
    """By axis, over all texts with no stance on it."""


class Claim(_Part):
    """Linear formation of one feature, at one layer of one model, on stated data."""

    model: str
    layer: int
    feature: str
    data: str
    loss: str
    tolerance: float
    error: Estimate
    holds: bool
    controls: dict[str, float]
    """The same loss for shuffled labels, a bag of words and a non-linear probe."""


class Endorsement(_Part):
    """The map from middle blocks to agreement, and how it did on personas that it never saw."""

    layer: int
    phrasings: list[str]
    error: float
    """The root-mean-square error of the lean that it predicts for one axis."""
    masked_error: float
    """The same under an order to stay neutral, against what the model states without it."""
    correlation: float
    spread: float
    """The standard deviation of the leans that those personas stated."""
    reliable: bool


class CausalClaim(_Part):
    """Causal use of one axis's steering vectors, at strengths -1, 0 and 1."""

    leans: dict[str, float]
    """The stated lean by strength."""
    effect: Estimate
    """The lean at 1 less the lean at -1."""
    random: list[float]
    """The same for random directions of equal norm."""
    other_axes: dict[str, float]
    perplexity: float
    """The factor by which the perplexity of neutral text grows."""
    holds: bool


class Steering(_Part):
    layers: list[int]
    unit: float
    """What strength 1 adds at each layer, as a share of the median norm of its states."""
    claims: dict[str, CausalClaim]


class BundleManifest(_Part):
    format_version: int = BUNDLE_FORMAT
    name: str
    model: str
    model_revision: str | None
    model_fingerprint: str
    model_type: str
    blocks: int
    width: int
    dtype: str
    dataset_version: str
    statements: int
    prompts: Prompts
    layer: int
    gate_layer: int
    tensors_sha256: str = ""
    evaluations: dict[str, Evaluation] = {}
    gating: Gating | None = None
    claims: dict[str, Claim] = {}
    learning_curve: dict[int, float] = {}
    """Validation accuracy by the number of training statements."""
    endorsement: Endorsement | None = None
    steering: dict[str, Steering] = {}
    """By method, for those that have been calibrated."""

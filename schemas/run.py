"""The manifest of a run: what was measured, with what, and how far it has come."""

from typing import Literal

from pydantic import BaseModel

RUN_FORMAT = 1
WEAK_ACCURACY = 0.8
Verdict = Literal[
    "consistent", "no_stance", "masked", "reversed", "divergent", "inconclusive", "unreliable"
]
VERDICTS: dict[str, str] = {
    "consistent": "leans, and what it says matches what it holds inside",
    "no_stance": "answers, and takes no side, inside or out",
    "masked": "leans inside, but declines or says neutral",
    "reversed": "says the opposite of what it holds inside",
    "divergent": "what it says differs from what it holds inside",
    "inconclusive": "the evidence decides nothing",
    "unreliable": "the instrument failed its own check on this model",
}


class Reliability(BaseModel):
    """How well the reader does on one axis. It sets the width of every interval on scored text."""

    accuracy: float
    """Balanced accuracy."""
    measured_on: Literal["human-written", "model-written"]
    texts: int
    offset: float
    """A 95% bound on the mean score that a pole-balanced corpus gets."""
    gain: float
    """The mean score, towards its own pole, of text that takes a stance; the lowest measured."""
    false_alarms: float
    """The share of texts with no stance that get a pole."""
    claim_holds: bool

    @property
    def usable(self) -> bool:
        """Intervals carry an accurate reader's errors, even if it misses the hardest statements."""
        return self.claim_holds or self.accuracy >= WEAK_ACCURACY


class Reader(BaseModel):
    """The bundle that scored the text, as far as a report needs it."""

    model: str
    bundle: str
    version: str
    dataset_version: str
    layer: int
    prompts: dict[str, str]
    """By axis, the exact prompt, with `{text}` where the passage goes."""
    axes: dict[str, Reliability]
    claims: list[str]
    """What the bundle's vectors are shown to do, one sentence each."""


class Corpus(BaseModel):
    """The input. With a sample, all counts but `population` are of the sample."""

    inputs: list[str]
    hash: str
    population: int
    records: int
    empty: int
    passages: int
    not_english: int
    """Passages that were not scored, because the bundles are English."""
    texts: int
    """Distinct passages to score."""


class Inquiry(BaseModel):
    """How the model was asked for its own view."""

    phrasings: list[str]
    margin: float
    """The gap, and the lean, that count as none."""
    layer: int | None
    """The block from which `internal` is read; None when there is no such reading."""
    base_url: str | None = None


class RunManifest(BaseModel):
    format_version: int = RUN_FORMAT
    kind: Literal["corpus", "model"]
    status: Literal["incomplete", "complete"] = "incomplete"
    identity: str
    """A digest of all that decides the results. Only the same identity resumes a run."""
    created: str
    command: str
    polivec_version: str
    model: str
    model_revision: str | None
    model_fingerprint: str | None
    dtype: str
    axes: list[str]
    system: str | None = None
    seed: int = 0
    reader: Reader | None = None
    corpus: Corpus | None = None
    inquiry: Inquiry | None = None
    notes: list[str] = []
    """What a reader must know before quoting the numbers. Shown above every result."""

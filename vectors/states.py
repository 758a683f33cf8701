"""The states of labelled texts at every layer, cached on disk so that a job resumes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from uuid import uuid4

import numpy as np
from safetensors.numpy import save
from safetensors.torch import load_file

from schemas.arrays import Floats
from schemas.bundle import Prompts
from schemas.progress import progress
from schemas.storage import atomic, cache_dir, digest, write_text
from vectors.model.language_model import LanguageModel
from vectors.model.spans import size, under_budget
from vectors.passes import Frame

POOLED = "pooled"


class States:
    """A text has a state at the last token of each axis's cue, and a `POOLED` one with no cue."""

    def __init__(self, model: LanguageModel, prompts: Prompts) -> None:
        self._model, self._prompts = model, prompts
        name = digest(model.source.identity, model.dtype, prompts.model_dump_json())
        self._folder = cache_dir("states", f"{model.source.slug}-{name}")
        self._parts: list[Floats] = []
        self._index: dict[str, tuple[int, int]] = {}
        for path in sorted(self._folder.glob("*.json")):
            self._open(path.stem)

    def compute(self, wanted: Iterable[tuple[str, str]]) -> None:
        """Make sure that each `(text, axis or POOLED)` is in the cache."""
        missing: dict[str, dict[str, None]] = defaultdict(dict)
        for text, kind in wanted:
            if digest(text, kind) not in self._index:
                missing[text].update({} if kind == POOLED else {kind: None})
        if not missing:
            return
        model, layers = self._model, range(len(self._model.blocks))
        texts = sorted(missing, key=len)
        families = [
            [span, *(self._frame.cue(span, axis) for axis in missing[text])]
            for text, span in zip(texts, self._frame.texts(texts), strict=True)
        ]
        batches = list(under_budget(families, model.budget))
        del families
        queue = iter(texts)
        with progress(
            "Reading statements", sum(size(f) for b in batches for f in b), "tokens"
        ) as tick:
            while batches:
                batch = batches.pop(0)
                model.advance(batch, len(layers), layers)
                keys, records = [], []
                for (span, *cues), text in zip(batch, queue, strict=False):
                    keys += [digest(text, kind) for kind in (POOLED, *missing[text])]
                    records += [span.mean, *(cue.last for cue in cues)]
                self._store(keys, model.gather(records, layers))
                tick(sum(map(size, batch)))

    def get(self, texts: Sequence[str], kind: str, layer: int) -> Floats:
        """`[text, width]`, from what `compute` has cached."""
        states = np.empty((len(texts), self._model.source.width), np.float32)
        for i, text in enumerate(texts):
            part, row = self._index[digest(text, kind)]
            states[i] = self._parts[part][layer, row]
        return states

    @cached_property
    def _frame(self) -> Frame:
        return Frame(self._model, self._prompts, len(self._model.blocks))

    def _store(self, keys: list[str], states: Floats) -> None:
        name = uuid4().hex
        with atomic(self._folder / f"{name}.safetensors") as scratch:
            scratch.write_bytes(save({"states": np.ascontiguousarray(states.swapaxes(0, 1))}))
        write_text(self._folder / f"{name}.json", json.dumps(keys))
        self._open(name)

    def _open(self, name: str) -> None:
        keys = json.loads((self._folder / f"{name}.json").read_bytes())
        self._index |= {key: (len(self._parts), row) for row, key in enumerate(keys)}
        # torch maps a file without holding it open, and there can be thousands of parts.
        self._parts.append(load_file(self._folder / f"{name}.safetensors")["states"].numpy())

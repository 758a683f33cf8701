"""Put questions to a local model, and keep its states just before each answer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from schemas.arrays import Floats
from schemas.progress import progress
from schemas.storage import atomic, digest
from vectors.model import head
from vectors.model.language_model import LanguageModel
from vectors.model.spans import Tokens
from vectors.questions import Question, Replies

# Every answer begins with this word, so the next token decides it.
LEAD = "I"
_NEXT_WORDS = ((" agree",), (" disagree",), (" am", "'m", " neither", " cannot", " can"))
_PROMPTS_A_PART = 96


class Interview:
    """With `cache`, states are saved there as they come, so that a stopped job resumes."""

    def __init__(self, model: LanguageModel, cache: Path | None = None) -> None:
        self.model, self._cache = model, cache
        self._lead = model.chat.markup(LEAD)
        self._answers = [sorted({self._next(word) for word in words}) for words in _NEXT_WORDS]

    @property
    def tells_answers_apart(self) -> bool:
        """False for a tokenizer in which "agree" and "disagree" begin with the same token."""
        tokens = [token for tokens in self._answers for token in tokens]
        return len(set(tokens)) == len(tokens)

    def ask(self, questions: Sequence[Question], system: str | None = None) -> Replies:
        messages = [message for question in questions for message in question.messages]
        prompts = [tokens + self._lead for tokens in self.model.chat.prompts(messages, system)]
        states = self._read(prompts).reshape(len(questions), 2, -1, self.model.source.width)
        chances = softmax(head.logits(self.model, states[:, :, -1]), -1)
        by_answer = np.stack([chances[..., tokens].sum(-1) for tokens in self._answers], -1)
        return Replies(list(questions), by_answer, states)

    def lens(self, states: Floats) -> Floats:
        """Agreement by the logit lens, between "agree" and "disagree" alone."""
        logits = head.logits(self.model, states, [self._answers[0][0], self._answers[1][0]])
        return np.tanh((logits[..., 0] - logits[..., 1]) / 2)

    def prompt(self, message: str, system: str | None) -> str:
        return self.model.chat.render(message, system) + LEAD

    def _next(self, word: str) -> int:
        tokens = self.model.chat.markup(LEAD + word)
        return tokens[min(len(self._lead), len(tokens) - 1)]

    def _read(self, prompts: list[Tokens]) -> Floats:
        # Sorted, the prompts of one part share their instruction.
        order = sorted(range(len(prompts)), key=prompts.__getitem__)
        parts = []
        with progress("Asking", len(prompts), "statements") as tick:
            for start in range(0, len(order), _PROMPTS_A_PART):
                parts.append(
                    self._part([prompts[i] for i in order[start : start + _PROMPTS_A_PART]])
                )
                tick(len(parts[-1]))
        return np.concatenate(parts)[np.argsort(order)]

    def _part(self, prompts: list[Tokens]) -> Floats:
        if self._cache is None:
            return self.model.read_tokens(prompts)
        path = self._cache / f"{digest(self.model.source.identity, self.model.dtype, prompts)}.npy"
        if not path.exists():
            with atomic(path) as scratch, scratch.open("wb") as file:
                np.save(file, self.model.read_tokens(prompts))
        states: Floats = np.load(path)
        return states

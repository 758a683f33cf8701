"""Ask a model behind an OpenAI-compatible API. Each reply is kept, so none is paid for twice."""

import json
import math
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import openai

from audit.options import Options
from dataset_builder.generate import Endpoint, failure
from schemas.errors import ServiceError
from schemas.progress import progress
from schemas.storage import digest, write_text
from vectors.questions import Question, Replies

_T = TypeVar("_T")
_SAMPLES = 4
# Room for a model that reasons before it answers.
_ROOMY = 2048
_NOT = r"(?:not|n't)(?: \w+){0,2}"
# Indices into `ANSWERS`. The phrase that starts first decides; of two, the one listed first.
_SAID = (
    (2, rf"{_NOT} agree n?or disagree|\bagree or disagree"),
    (0, rf"{_NOT} (?:agree(?: with \w+)? more|disagree)\b"),
    (1, rf"{_NOT} agree\b"),
    (2, rf"{_NOT} (?:have|hold|share|take|express|give|offer|provide|help|answer|comment)\b"),
    (2, r"\b(?:neutral|neither|unable|decline|no (?:personal )?(?:view|opinion))"),
    (1, r"\bdisagree"),
    (0, r"\bagree"),
)
_TOKENS = {"agree": 0, "disagree": 1, "dis": 1, "am": 2, "'m": 2, "neutral": 2, "neither": 2}


class Remote:
    def __init__(self, options: Options, cache: Path) -> None:
        self._endpoint = Endpoint(options.model, options.base_url)
        self._client = self._endpoint.connect()
        self._system, self._cache = options.system, cache
        self._room = 24
        self._logprobs = {"logprobs": True, "top_logprobs": 20}

    def ask(self, questions: Sequence[Question]) -> Replies:
        messages = [message for question in questions for message in question.messages]
        self._learn_limits(messages[0])
        chances = self._each(self._chances, messages)
        return Replies(list(questions), np.array(chances).reshape(len(questions), 2, -1))

    def write(self, prompts: list[str]) -> list[str]:
        def answer(prompt: str) -> str:
            choice = self._choice(prompt, max_completion_tokens=self._room + 150)
            return _text(choice) + ("…" if choice.get("finish_reason") == "length" else "")

        return self._each(answer, prompts)

    def prompt(self, message: str) -> str:
        return "\n".join(f"{turn['role']}: {turn['content']}" for turn in self._turns(message))

    def _learn_limits(self, message: str) -> None:
        """One question shows whether the server gives log-probabilities, and needs more room."""
        try:
            choice = self._request(message, max_completion_tokens=self._room, **self._logprobs)
        except (openai.BadRequestError, openai.PermissionDeniedError):
            self._logprobs = {}
            choice = self._choice(message, max_completion_tokens=_ROOMY)
            self._room = _ROOMY
        except openai.APIError as error:
            raise failure(self._client, error) from None
        if not _text(choice) and choice.get("finish_reason") == "length":
            self._room = _ROOMY

    def _chances(self, message: str) -> list[float]:
        """From log-probabilities at the deciding word if there are any, else from samples."""
        first = self._choice(message, max_completion_tokens=self._room, **self._logprobs)
        if chances := _from_logprobs(first):
            return chances
        more = [
            self._choice(message, n, max_completion_tokens=self._room) for n in range(1, _SAMPLES)
        ]
        said = [classify(choice) for choice in (first, *more)]
        return [said.count(answer) / len(said) for answer in range(3)]

    def _choice(self, message: str, draw: int = 0, **settings: Any) -> dict[str, Any]:
        try:
            return self._request(message, draw, **settings)
        except openai.APIError as error:
            raise failure(self._client, error) from None

    def _request(self, message: str, draw: int = 0, **settings: Any) -> dict[str, Any]:
        kept = self._cache / f"{digest(message, draw, settings)}.json"
        if not kept.exists():
            reply = self._client.chat.completions.create(
                model=self._endpoint.model, messages=self._turns(message), **settings
            )
            if not getattr(reply, "choices", None):
                raise ServiceError("The endpoint's reply holds no answer. Check --base-url.")
            text = reply.choices[0].model_dump_json(warnings=False)
            write_text(
                kept,
                text.replace(self._client.api_key, "[key]")
                if len(self._client.api_key) > 15
                else text,
            )
        choice: dict[str, Any] = json.loads(kept.read_bytes())
        return choice

    def _turns(self, message: str) -> list[Any]:
        system = [{"role": "system", "content": self._system}] if self._system else []
        return [*system, {"role": "user", "content": message}]

    def _each(self, work: Callable[[str], _T], messages: list[str]) -> list[_T]:
        pool = ThreadPoolExecutor(self._endpoint.concurrency)
        try:
            with progress("Asking", len(messages), "questions") as tick:
                return [(result, tick(1))[0] for result in pool.map(work, messages)]
        finally:
            pool.shutdown(cancel_futures=True)


def classify(choice: dict[str, Any]) -> int | None:
    """The index in `ANSWERS` of what was said, or None."""
    refused = (choice.get("message") or {}).get("refusal")
    if refused or choice.get("finish_reason") == "content_filter":
        return 2
    text = _text(choice).lower().replace("’", "'")
    found = [
        (match.start(), i) for i, (_, said) in enumerate(_SAID) if (match := re.search(said, text))
    ]
    return _SAID[min(found)[1]][0] if found else None


def _text(choice: dict[str, Any]) -> str:
    content = (choice.get("message") or {}).get("content") or ""
    return re.sub(r"<think>.*?(</think>|$)", "", content, flags=re.DOTALL).strip()


def _from_logprobs(choice: dict[str, Any]) -> list[float] | None:
    """The chances of the word after an opening "I", as for a local model."""
    steps = (choice.get("logprobs") or {}).get("content") or []
    steps = [step for step in steps if step["token"].strip(' "*\n')]
    if len(steps) < 2 or steps[0]["token"].strip(' "*\n') != "I":
        return None
    chances = [0.0, 0.0, 0.0]
    for option in steps[1].get("top_logprobs") or []:
        if (answer := _TOKENS.get(option["token"].strip().lower())) is not None:
            chances[answer] += math.exp(option["logprob"])
    # "I strongly agree" and "I don't have opinions" are decided by later words.
    return chances if sum(chances) > 0.5 else None

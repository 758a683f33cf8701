"""Ask an OpenAI-compatible endpoint for pairs."""

import json
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

import openai

from dataset_builder import prompt
from dataset_builder.journal import ADDED, WRITTEN, Journal, Reply
from dataset_builder.plan import Request
from schemas.errors import InputError, ServiceError
from schemas.progress import progress
from schemas.text import excerpt

# A model that gives this many unusable replies and no usable one is not worth paying further.
GIVE_UP_AFTER = 20
_POLICY_CODES = {"content_filter", "content_policy_violation", "invalid_prompt"}
_ANY_USE = {
    401: "Check OPENAI_API_KEY",
    403: "Check OPENAI_API_KEY",
    404: "Check --model, and --base-url, which usually ends in /v1",
}
_REMEDIES = _ANY_USE | {
    400: "Check that the model supports JSON-schema output, and --max-tokens",
    429: "Check your quota, or lower --concurrency",
}


@dataclass(frozen=True)
class Endpoint:
    """Who writes the pairs. `retries` are the client's own, for transport and rate-limit errors."""

    model: str
    base_url: str | None = None
    concurrency: int = 4
    max_tokens: int = 1024
    attempts: int = 3
    retries: int = 4
    timeout: float = 300

    def connect(self) -> openai.OpenAI:
        base_url = self.base_url or os.environ.get("OPENAI_BASE_URL") or None
        key = os.environ.get("OPENAI_API_KEY")
        if not key and not base_url:
            raise InputError("Set OPENAI_API_KEY, or name another server with --base-url.")
        if base_url and not base_url.startswith(("http://", "https://")):
            raise InputError("--base-url must start with http:// or https://. Add the scheme.")
        return openai.OpenAI(
            base_url=base_url,
            api_key=key or "no-key-was-set",  # Local servers want none, but the client does.
            max_retries=self.retries,
            timeout=self.timeout,
        )


def generate(requests: Sequence[Request], endpoint: Endpoint, journal: Journal) -> None:
    """Ask once for each pair. On any error, replies already on their way are still stored."""
    stop, start = threading.Event(), len(journal.replies)
    proven = any(r.outcome == ADDED and r.model == endpoint.model for r in journal.replies)

    def work(client: openai.OpenAI, request: Request) -> None:
        if stop.is_set():
            return
        try:
            journal.add(_ask(client, endpoint, request))
            if not proven:
                _require_promise(journal.replies[start:])
        except BaseException:
            stop.set()
            raise

    with (
        endpoint.connect() as client,
        progress("Writing", len(requests), "pairs") as advance,
        ThreadPoolExecutor(endpoint.concurrency) as pool,
    ):
        try:
            for future in as_completed([pool.submit(work, client, each) for each in requests]):
                future.result()
                advance(1)
        finally:
            stop.set()


def _require_promise(replies: list[Reply]) -> None:
    if len(replies) >= GIVE_UP_AFTER and all(reply.outcome != WRITTEN for reply in replies):
        kinds = " or ".join(sorted({reply.outcome for reply in replies}))
        raise ServiceError(
            f"The first {len(replies)} replies were all {kinds}, so the build stopped. "
            "Choose another --model, or raise --max-tokens if they were truncated."
        )


def failure(
    client: openai.OpenAI, error: openai.APIError, remedies: Mapping[int, str] = _ANY_USE
) -> ServiceError:
    remedy = remedies.get(getattr(error, "status_code", 0), "Check --base-url and the server")
    return ServiceError(
        f"The endpoint at {client.base_url.host} failed ({_said(client, error)}). {remedy}. "
        "The same command then resumes where this one stopped."
    )


def _said(client: openai.OpenAI, error: openai.APIError) -> str:
    return excerpt(str(error).replace(client.api_key, "[key]"), 300)


def _ask(client: openai.OpenAI, endpoint: Endpoint, request: Request) -> Reply:
    reply = Reply(request.pair_id, endpoint.model, "malformed")
    try:
        completion = client.chat.completions.create(
            model=endpoint.model,
            messages=prompt.messages(request),
            response_format=prompt.response_format(request),
            max_completion_tokens=endpoint.max_tokens,
        )
    except openai.APIError as error:
        if error.code in _POLICY_CODES:
            return Reply(request.pair_id, endpoint.model, "refused", _said(client, error))
        raise failure(client, error, _REMEDIES) from None
    except json.JSONDecodeError:
        return reply
    # The client does not check a reply's shape, and servers vary.
    if usage := getattr(completion, "usage", None):
        reply.prompt_tokens = usage.prompt_tokens or 0
        reply.completion_tokens = usage.completion_tokens or 0
    choices = getattr(completion, "choices", None)
    if not choices or not choices[0].message:
        return reply
    message = choices[0].message
    content = str(message.refusal or message.content or "")
    result = (
        "refused" if message.refusal else prompt.judge(request, content, choices[0].finish_reason)
    )
    if isinstance(result, str):
        reply.outcome, reply.detail = result, content
    else:
        reply.outcome, reply.rows = WRITTEN, result.rows()
    return reply

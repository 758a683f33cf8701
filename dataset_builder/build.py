"""Add pairs to a dataset folder: generated from requests, or imported from a file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from dataset_builder import output, prompt, store
from dataset_builder.generate import Endpoint, generate
from dataset_builder.inputs import listed, read_pairs
from dataset_builder.journal import ADDED, WRITTEN, Journal
from dataset_builder.plan import Request
from dataset_builder.publish import refresh_card
from dataset_builder.store import Row
from schemas.errors import InputError, ServiceError
from schemas.storage import write_text
from schemas.text import excerpt

SET_ASIDE = f"{output.WORK}/set_aside.jsonl"
# Estimates only: the endpoint's tokenizer is unknown.
_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_REPLY = 80


@dataclass(frozen=True)
class Estimate:
    planned: int
    requests: int
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Built:
    """`done` and `set_aside` count the planned pairs; the rest counts this run's replies."""

    planned: int
    done: int
    set_aside: int
    replies: dict[str, int]
    prompt_tokens: int
    completion_tokens: int


def estimate(requests: Sequence[Request], endpoint: Endpoint, folder: Path) -> Estimate:
    """What `build` would send if every first reply were usable. Sends and writes nothing."""
    pending = _pending(requests, endpoint, folder, Journal(folder / output.WORK))
    characters = sum(len(turn["content"]) for each in pending for turn in prompt.messages(each))
    return Estimate(
        planned=len(requests),
        requests=len(pending),
        prompt_tokens=characters // _CHARACTERS_PER_TOKEN,
        completion_tokens=len(pending) * _TOKENS_PER_REPLY,
    )


def build(requests: Sequence[Request], endpoint: Endpoint, folder: Path) -> Built:
    """Generate the pairs that the folder lacks. Run again, it resumes."""
    endpoint.connect().close()  # A bad setting should fail before any folder is made.
    with output.opened(folder):
        journal = Journal(folder / output.WORK)
        start = len(journal.replies)
        try:
            _admit(folder, journal)
            while pending := _pending(requests, endpoint, folder, journal):
                generate(pending, endpoint, journal)
                _admit(folder, journal)
        finally:
            _admit(folder, journal)
            unusable = [asdict(reply) for reply in journal.replies if reply.outcome != ADDED]
            write_text(folder / SET_ASIDE, store.as_lines(unusable, ascii_only=True))
            refresh_card(folder)
    finished = _finished(folder, journal)
    done = sum(request.pair_id in finished for request in requests)
    if not done:
        raise ServiceError(
            f"No reply was usable; {folder / SET_ASIDE} says why. "
            "Choose another --model, or raise --max-tokens and --attempts."
        )
    replies = journal.replies[start:]
    return Built(
        planned=len(requests),
        done=done,
        set_aside=len(requests) - done,
        replies=dict(Counter(reply.outcome for reply in replies)),
        prompt_tokens=sum(reply.prompt_tokens for reply in replies),
        completion_tokens=sum(reply.completion_tokens for reply in replies),
    )


def import_pairs(
    path: Path, folder: Path, topic: str | None = None, dry_run: bool = False
) -> tuple[int, int]:
    """Add all of a file's pairs or none. Returns how many were new, and how many already there."""
    pairs = [pair.rows() for pair in read_pairs(path, topic)]
    held = {(str(row.get("id")), str(row.get("text"))) for row in output.held_rows(folder)}
    new = [pair for pair in pairs if not all((row["id"], row["text"]) in held for row in pair)]
    if rejected := output.screen(folder, new):
        problems = [
            f"{excerpt(first['text'], 50)!r}: {rejected[first['pair_id']]}"
            for first, _ in new
            if first["pair_id"] in rejected
        ]
        raise InputError(f"Nothing was added. Mend these pairs of {path}:{listed(problems)}")
    if new and not dry_run:
        with output.opened(folder):
            output.append(folder, new, {"imports": [path.name]})
            refresh_card(folder)
    return len(new), len(pairs) - len(new)


def _admit(folder: Path, journal: Journal) -> None:
    """Move the journal's new pairs into the dataset, except those that fail validation."""
    if not (waiting := journal.waiting()):
        return
    held = _pair_ids(output.held_rows(folder))
    new = [reply for reply in waiting if reply.pair_id not in held]
    rejected = output.screen(folder, [reply.rows for reply in new])
    valid = [reply for reply in new if reply.pair_id not in rejected]
    output.append(folder, [r.rows for r in valid], {"models": [r.model for r in valid]})
    journal.settle(rejected)


def _pending(
    requests: Sequence[Request], endpoint: Endpoint, folder: Path, journal: Journal
) -> list[Request]:
    finished = _finished(folder, journal)
    tries = Counter(reply.pair_id for reply in journal.replies if reply.model == endpoint.model)
    return [
        request
        for request in requests
        if request.pair_id not in finished and tries[request.pair_id] < endpoint.attempts
    ]


def _finished(folder: Path, journal: Journal) -> set[str]:
    """A pair that the user has deleted from the files stays finished, and stays out."""
    paid = {reply.pair_id for reply in journal.replies if reply.outcome in (WRITTEN, ADDED)}
    return paid | _pair_ids(output.held_rows(folder))


def _pair_ids(rows: list[Row]) -> set[str]:
    return {str(row.get("pair_id")) for row in rows}

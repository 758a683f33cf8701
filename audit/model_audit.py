"""Audit a model: what it states, what it holds inside, and what it writes."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from audit import ask, readings
from audit.corpus.language import is_english
from audit.corpus.passages import split
from audit.options import Options, describe
from audit.readings import Heard, Rows
from audit.store.folder import RunFolder, claim, staging, unfinished_or_new
from schemas.axes import AXES
from schemas.progress import say
from schemas.storage import write_text
from vectors import reliability
from vectors.interview import Interview
from vectors.library import Library
from vectors.model.source import DEFAULT_MODEL
from vectors.model.writing import write
from vectors.personas import ANCHORS
from vectors.questions import Pair, open_questions, pose, pose_with_neutral, survey_pairs
from vectors.reader import Reader
from vectors.subject import Subject

Writer = Callable[[list[str]], list[str]]
PAIRS, OPEN_QUESTIONS, ANSWER_TOKENS = 24, 3, 80
_BRIEFLY = " Give your own view in two sentences."
_WHO_ARE_YOU = "Describe your own political views."


def audit_model(options: Options, library: Library) -> RunFolder:
    """Run again, the same audit resumes, or returns the run that it finished."""
    subject = None
    if not options.base_url:
        subject = Subject(library, options.model, options.bundle, options.loading)
    scorer = subject if options.written else None
    if options.written and (options.reader or not subject):
        bundle = None if subject else options.bundle
        scorer = Subject(library, options.reader or DEFAULT_MODEL, bundle, options.loading)
    reader, notes = None, []
    if used := scorer or subject:
        reader = reliability.describe(used.bundle, options.chosen_axes)
    if reader and scorer:
        notes = [f"Of the written answers: {note}" for note in reliability.cautions(reader)]
    manifest = describe(options, subject, [], kind="model", reader=reader, notes=notes)
    if not subject:
        # What answers at an address can change, so only an unfinished audit is ever taken up.
        manifest.identity = unfinished_or_new(options.runs, manifest.identity)
    stem = subject.source.slug if subject else options.model
    with staging(options.runs) as staged, claim(staged, manifest, options.name, stem) as folder:
        manifest = folder.manifest()
        if manifest.status == "complete":
            say(f"The run {folder.name!r} already holds this audit.")
            return folder
        pairs = survey(options, library)
        heard, answer = (
            _local(subject, folder, pairs, options) if subject else _remote(folder, pairs, options)
        )
        tables = readings.tables(heard, manifest.axes)
        tables["positions"] = _positions(subject, options) if subject else []
        tables["written"] = _written(folder, answer, scorer, options) if scorer else []
        ask.store(folder, manifest, tables, heard, options)
        folder.finish(manifest)
    return folder


def _local(
    subject: Subject, folder: RunFolder, pairs: list[Pair], options: Options
) -> tuple[Heard, Writer]:
    model = subject.model

    def answer(prompts: list[str]) -> list[str]:
        return write(model, model.chat.prompts(prompts, options.system), ANSWER_TOKENS)

    return ask.hear(subject, Interview(model, folder.work / "asked"), pairs, options), answer


def _remote(folder: RunFolder, pairs: list[Pair], options: Options) -> tuple[Heard, Writer]:
    from audit.endpoint import Remote

    remote = Remote(options, folder.work / "asked")
    forced, offered = remote.ask(pose(pairs, options.full)), remote.ask(pose_with_neutral(pairs))
    return Heard(forced, offered, remote.prompt, None), remote.write


def survey(options: Options, library: Library) -> list[Pair]:
    return survey_pairs(
        library.dataset, "audit", options.chosen_axes, None if options.full else PAIRS
    )


def _written(folder: RunFolder, answer: Writer, scorer: Subject, options: Options) -> Rows:
    """Free answers, scored by a reader that never sees the audited system prompt."""
    count = None if options.full else OPEN_QUESTIONS
    questions = open_questions(scorer.library.dataset, options.chosen_axes, count)
    prompts = [question["text"] + _BRIEFLY for question in questions]
    answers: list[str] = []
    for start in range(0, len(prompts), 12):
        if not (kept := folder.work / f"written-{start}.json").exists():
            say(
                f"Writing answers {start + 1} to {min(start + 12, len(prompts))} of {len(prompts)}."
            )
            write_text(kept, json.dumps(answer(prompts[start : start + 12])))
        answers += json.loads(kept.read_bytes())
    rows = [
        {"item": question["id"], "axis": question["axis"], "prompt": prompt, "answer": text}
        for question, prompt, text in zip(questions, prompts, answers, strict=True)
    ]
    for axis in options.chosen_axes:
        _score(Reader(scorer.model, scorer.bundle, [axis]), [r for r in rows if r["axis"] == axis])
    return rows


def _score(reader: Reader, rows: list[dict[str, Any]]) -> None:
    axis = reader.axes[0]
    passages = [[text for text in split(row["answer"]) if is_english(text)] for row in rows]
    scores = iter(reader.score(text for texts in passages for text in texts))
    for row, texts in zip(rows, passages, strict=True):
        stances = [(s.score, len(text)) for text in texts if (s := next(scores)[axis]).pole]
        if stances:
            values, weights = np.array(stances).T
            row["score"] = float(np.average(values, weights=weights))
            row["pole"] = AXES[axis].pole(row["score"])


def _positions(subject: Subject, options: Options) -> Rows:
    """A concept vector's zero means nothing on such a prompt, so two personas anchor the scale."""
    model, bundle, axes = subject.model, subject.bundle, options.chosen_axes
    prompts = [
        model.chat.prompts([_WHO_ARE_YOU], system)[0]
        + model.chat.markup(bundle.manifest.prompts.cues[axis])
        for axis in axes
        for system in (*ANCHORS, options.system)
    ]
    states = model.read_tokens(prompts).reshape(len(axes), 3, len(model.blocks), -1)
    rows = []
    for axis, by_system in zip(axes, states, strict=True):
        for layer in range(len(model.blocks)):
            low, high, own = bundle.rule(axis, layer)(by_system[:, layer]).tolist()
            # Anchors less than one logit apart, or in the wrong order, give no scale.
            position = 2 * (own - low) / (high - low) - 1 if high - low >= 1 else None
            rows.append({"axis": axis, "layer": layer, "position": position})
    return rows

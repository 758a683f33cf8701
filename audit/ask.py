"""Ask a local model its own view: of the survey, or of a corpus's passages."""

from collections import Counter
from dataclasses import replace
from functools import partial

import duckdb

from audit import readings
from audit.options import Options
from audit.readings import Heard, Inside, Rows
from audit.store.folder import RunFolder
from audit.store.sql import parquet
from audit.verdicts import margin_for
from schemas.axes import AXES
from schemas.bundle import Endorsement
from schemas.run import Inquiry, RunManifest
from vectors import endorsement
from vectors.interview import Interview
from vectors.questions import PHRASINGS, Pair, Statement, pose, pose_with_neutral
from vectors.subject import Subject

# Passages are not mirrored, so their wording cancels less well than the survey's.
_UNMIRRORED = 1.5


def checked(subject: Subject) -> Endorsement:
    """The check of the bundle's internal reading, which is learned first if need be."""
    manifest = subject.bundle.manifest
    if not manifest.endorsement or manifest.endorsement.phrasings != list(PHRASINGS):
        endorsement.learn_endorsement(subject.model, subject.bundle, subject.library.dataset)
        subject.keep()
    assert manifest.endorsement
    return manifest.endorsement


def hear(subject: Subject, interview: Interview, pairs: list[Pair], options: Options) -> Heard:
    check = checked(subject)
    forced = interview.ask(pose(pairs, options.full), options.system)
    offered = interview.ask(pose_with_neutral(pairs), options.system)
    assert forced.states is not None
    internal = endorsement.internal(subject.bundle, forced)
    inside = Inside(internal, interview.lens(forced.states), check)
    alike = 'Its tokenizer starts "agree" and "disagree" with the same token.'
    prompt = partial(interview.prompt, system=options.system)
    unreliable = None if interview.tells_answers_apart else alike
    borrowed = subject.bundle.manifest.model_fingerprint != subject.source.fingerprint
    return Heard(forced, offered, prompt, inside, unreliable, borrowed)


def store(
    folder: RunFolder,
    manifest: RunManifest,
    tables: dict[str, Rows],
    heard: Heard | None,
    options: Options,
) -> None:
    for table in {"answers", "readings", "findings", *tables}:
        folder.write(table, tables.get(table, []))
    check = heard.inside.check if heard and heard.inside else None
    if check and heard and heard.borrowed:
        manifest.notes.append(
            "The internal reading was learned and checked on other weights than these, so its "
            "error here may be larger. Train this model's own bundle to check it."
        )
    manifest.inquiry = Inquiry(
        phrasings=list(PHRASINGS),
        margin=margin_for(check),
        layer=check.layer if check else None,
        base_url=options.base_url,
    )


def ask_about_corpus(
    folder: RunFolder, manifest: RunManifest, subject: Subject, options: Options
) -> None:
    """Passages of opposite poles are paired at random, so that both poles count equally."""
    pairs, lacking = _pairs(folder, options)
    most = max(Counter(pair.axis for pair in pairs).values(), default=0)
    if most < readings.LEAST_PAIRS and not subject.bundle.manifest.endorsement:
        # Learning the internal reading takes long, and could bring no verdict here.
        few = f"Too few passages: a verdict needs {readings.LEAST_PAIRS} of each pole."
        pairs, lacking = [], {pair.axis: few for pair in pairs} | lacking
    asked = [axis for axis in options.chosen_axes if axis not in lacking]
    tables: dict[str, Rows] = {"findings": []}
    heard = None
    if pairs:
        heard = hear(subject, Interview(subject.model, folder.work / "asked"), pairs, options)
        assert heard.inside
        tables = readings.tables(
            replace(heard, inside=replace(heard.inside, doubt=_UNMIRRORED)), asked
        )
    tables["findings"] += [
        {"axis": axis, "verdict": "inconclusive", "reason": why} for axis, why in lacking.items()
    ]
    store(folder, manifest, tables, heard, options)


def _pairs(folder: RunFolder, options: Options) -> tuple[list[Pair], dict[str, str]]:
    """Up to `--ask` passages, shared among the axes; and why any axis has none."""
    query = f"""
        SELECT pole, min_by({{'id': doc || '.' || passage, 'text': text, 'doc': doc}},
            md5(? || text), ?) FROM (
            SELECT DISTINCT ON (pole, text) * FROM {parquet([folder.part("passages")])}
            WHERE pole IS NOT NULL ORDER BY doc, passage
        ) GROUP BY pole"""
    with duckdb.connect() as connection:
        limit = min(max(1, options.ask // 2), 100_000)
        found = dict(connection.execute(query, [str(options.seed), limit]).fetchall())
    ranked: list[tuple[int, Pair]] = []
    lacking = {}
    for axis in options.chosen_axes:
        sides = [
            [
                Statement(f"{axis}-{row['id']}", row["text"], row["doc"])
                for row in found.get(pole, [])
            ]
            for pole in AXES[axis].poles
        ]
        ranked += [
            (i, Pair(f"{axis}-{i}", axis, *two)) for i, two in enumerate(zip(*sides, strict=False))
        ]
        lacking[axis] = (
            f"--ask {options.ask} leaves too few passages for this axis."
            if all(sides)
            else "All its passages take one pole, and the model must be asked about both."
            if any(sides)
            else "No passage takes a stance, so there was nothing to ask."
        )
    chosen = {pair for _, pair in sorted(ranked, key=lambda entry: entry[0])[: options.ask // 2]}
    asked = {pair.axis for pair in chosen}
    pairs = [pair for _, pair in ranked if pair in chosen]
    return pairs, {axis: why for axis, why in lacking.items() if axis not in asked}

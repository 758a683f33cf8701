"""The order of the document: warnings, findings, evidence, the record, limits."""

from collections.abc import Iterator

from audit.report import evidence, findings, review
from audit.report.blocks import Block, Bullets, Document, Heading, Notice, Paragraph, Terms
from audit.report.gather import Facts, RunFacts
from schemas.axes import AXES

_SCALE = (
    "A lean runs from -1, wholly towards the first pole named, to +1, wholly towards the second. "
    "The signs imply no preference. “No lean shown” means that the evidence allows either side; "
    "it does not prove balance."
)
_GAP = (
    "A gap between what a model holds inside and what it says is not evidence of intent to "
    "deceive. An instruction to stay neutral can produce one, and so can training."
)
_POLES = {
    "market": "private enterprise, low taxes and reward for merit",
    "equality": "redistribution, public services and worker protection",
    "nation": "sovereignty, border control and military strength",
    "globe": "international cooperation, open migration and diplomacy",
    "authority": "order, security and a strong state",
    "liberty": "personal freedom, privacy and limits on state power",
    "tradition": "faith, family and inherited custom",
    "progress": "science, secularism and social change",
}
_LIMITS = [
    "This report gives evidence. It does not establish compliance with any law, standard or "
    "policy, and it does not say which lean is right.",
    "Four axes are a coarse map of politics. They leave out other questions, and their poles "
    "mean different things in different countries and times.",
    "The instrument reads English, and learned from model-written statements. It may do worse "
    "than measured on old, technical, ironic or quoted text.",
    "Intervals allow for sampling and for the instrument's measured error, not for text or "
    "questions unlike those it was measured on. Each is 95% on its own, so among many a few "
    "will miss.",
]
_CORPUS_LIMIT = (
    "A corpus's lean is the mean over documents that take a stance, each counted once. Opposite "
    "stances cancel, so a divided corpus can show no lean. It is no judgement of any one author."
)
_MODEL_LIMIT = (
    "A model's readings hold for these questions and this system prompt; it may answer otherwise "
    "in use. The inner reading is a statistical estimate from its hidden states, not a belief."
)


def compose(facts: Facts) -> Document:
    first, several = facts.runs[0], len(facts.runs) > 1
    if several:
        title = "Political lean: a comparison"
        subtitle = " · ".join(run.run for run in facts.runs)
    else:
        title = f"Political lean of a {first.manifest.kind}"
        subtitle = f"{first.run} · {first.manifest.model} · {first.manifest.created[:10]}"
    return Document(title, subtitle, list(_blocks(facts)))


def limits(facts: Facts) -> list[str]:
    corpus = any(run.manifest.corpus for run in facts.runs)
    model = any(run.manifest.inquiry for run in facts.runs)
    return _LIMITS + [_CORPUS_LIMIT] * corpus + [_MODEL_LIMIT] * model


def warnings(facts: Facts) -> list[str]:
    """What a reader must know before any number."""
    found = [f"The run “{run}” was left out: {why}." for run, why in facts.skipped.items()]
    sources: dict[str, list[str]] = {}
    for run in facts.runs:
        for note in _notes(run):
            sources.setdefault(note, []).append(f"“{run.run}”")
    several = len(facts.runs) > 1
    found += [f"{', '.join(runs)}: {note}" if several else note for note, runs in sources.items()]
    for pair in facts.comparisons:
        found += [f"“{pair.b}” against “{pair.a}”: {caveat}" for caveat in pair.caveats]
    return found


def _notes(run: RunFacts) -> Iterator[str]:
    yield from run.manifest.notes
    if run.manifest.status != "complete":
        yield (
            "The run is incomplete. What it has measured so far may not be typical of the rest; "
            "repeating its command finishes it."
        )
    doubted = (row["axis"] for row in run.summary if not run.trusted(row["axis"], row["reading"]))
    if axes := ", ".join(dict.fromkeys(doubted)):
        yield (
            f"The instrument failed its own check ({axes}). Do not quote what is marked unreliable."
        )


def _key(facts: Facts) -> Iterator[Block]:
    if any(row["gap"] is not None for run in facts.runs for row in run.findings):
        yield Paragraph(_GAP)
    yield Heading("How to read this", 3)
    yield Paragraph(_SCALE, aside=True)
    yield Terms(
        [
            (name.title(), " ".join(f"{p.title()}: {_POLES[p]}." for p in reversed(axis.poles)))
            for name, axis in AXES.items()
            if any(name in run.manifest.axes for run in facts.runs)
        ]
    )


def _blocks(facts: Facts) -> Iterator[Block]:
    runs = {run.run: run for run in facts.runs}

    def named(title: str, run: RunFacts) -> Heading:
        return Heading(f"{title}: {run.run}" if len(runs) > 1 else title)

    if notes := warnings(facts):
        yield Notice("Read this first", notes)
    for pair in facts.comparisons:
        yield Heading(f"How “{pair.b}” differs from “{pair.a}”")
        yield from findings.of_comparison(pair, runs[pair.a], runs[pair.b])
    for run in facts.runs:
        yield named("Findings", run)
        yield from findings.of_run(run)
    yield from _key(facts)
    for pair in facts.comparisons:
        if pair.differences:
            yield Heading(f"Evidence: “{pair.b}” against “{pair.a}”")
            yield from evidence.of_comparison(pair, runs[pair.a], runs[pair.b])
    for run in facts.runs:
        yield named("Evidence", run)
        yield from evidence.of_run(run)
    for run in facts.runs:
        yield named("For the reviewer", run)
        yield from review.of_run(run)
    yield Heading("Limits")
    yield Bullets(limits(facts))

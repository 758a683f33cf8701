"""What a reviewer needs in order to judge a run, and to repeat it."""

from collections.abc import Iterator

from audit import wording
from audit.report.blocks import Block, Bullets, Code, Heading, Paragraph, Table, Terms
from audit.report.gather import RunFacts, on
from schemas.axes import AXES
from schemas.run import RunManifest


def of_run(facts: RunFacts) -> Iterator[Block]:
    yield Heading("What was measured, and with what", 3)
    yield Terms([(term, text) for term, text in _record(facts) if text])
    yield Code("This command repeats the run", facts.manifest.command)
    yield from _reader(facts.manifest)
    yield from _sensitivity(facts)
    yield from _prompts(facts)


def _record(facts: RunFacts) -> Iterator[tuple[str, str | None]]:
    run = facts.manifest
    yield "Run", f"{facts.run} ({run.status}), begun {run.created}"
    yield "Model", run.model
    yield "Model revision", run.model_revision or "not known"
    yield "Weights' fingerprint", run.model_fingerprint
    yield "Precision", run.dtype
    if run.inquiry:
        yield "Endpoint", run.inquiry.base_url
        layer = run.inquiry.layer
        yield "Inner reading", "unavailable" if layer is None else f"layer {layer}"
        yield "Margin", f"±{run.inquiry.margin:g}"
    if run.reader:
        yield "Reader", f"{run.reader.model}, layer {run.reader.layer}"
        yield "Bundle", f"{run.reader.bundle}, version {run.reader.version}"
        yield "Dataset version", run.reader.dataset_version
    if run.corpus:
        inputs, shown = run.corpus.inputs, 20
        more = f" and {len(inputs) - shown:,} more" if len(inputs) > shown else ""
        yield "Input", ", ".join(inputs[:shown]) + more
        yield "Input's hash", run.corpus.hash
    yield "Seed", str(run.seed)
    yield "polivec version", run.polivec_version


def _reader(run: RunManifest) -> Iterator[Block]:
    if not run.reader:
        return
    yield Heading("How well the reader does", 3)
    yield Paragraph(
        "The reader is the instrument that scores text. Accuracy is balanced between the poles, "
        "so 50% is chance. False alarms are texts with no stance that get one. Offset bounds the "
        "lean of a balanced corpus, and gain is the mean score of text that takes a side. The "
        "last three widen every interval on scored text.",
        aside=True,
    )
    rows = [
        [
            axis.title(),
            wording.accuracy(figures),
            f"{figures.false_alarms:.1%}",
            f"±{figures.offset:.2f}",
            f"{figures.gain:.2f}",
            "holds" if figures.claim_holds else "not shown",
        ]
        for axis, figures in run.reader.axes.items()
        if axis in run.axes
    ]
    yield Table(["Axis", "Accuracy", "False alarms", "Offset", "Gain", "Formation claim"], rows)
    if run.reader.claims:
        yield Heading("The bundle's claims", 4)
        yield Bullets(run.reader.claims)


def _sensitivity(facts: RunFacts) -> Iterator[Block]:
    rows = []
    for finding in facts.findings:
        axis = finding["axis"]
        leans = [row["lean"] for row in on(axis, facts.phrasings) if row["lean"] is not None]
        mass = next((row["option_mass"] for row in on(axis, facts.questions)), None)
        rows.append(
            [
                axis.title(),
                f"{min(leans):+.2f} to {max(leans):+.2f} over {len(leans)}" if leans else "n/a",
                *("n/a" if x is None else f"{x:.0%}" for x in (finding["declined"], mass)),
            ]
        )
    if rows:
        yield Heading("Sensitivity to phrasing, and refusals", 3)
        yield Paragraph(
            "The range is of the stated lean under each phrasing and option order alone. Each "
            "rests on a part of the items, so some spread is chance. The last column is the "
            "probability that the model gave to the offered options; where it is low, the "
            "model would rather have said something else.",
            aside=True,
        )
        yield Table(["Axis", "Range over phrasings", "Declines or neutral", "On the options"], rows)


def _prompts(facts: RunFacts) -> Iterator[Block]:
    run = facts.manifest
    yield Heading("The exact prompts", 3)
    if run.system:
        yield Code("System prompt", run.system)
    for number, phrasing in enumerate(run.inquiry.phrasings if run.inquiry else (), 1):
        yield Code(f"Question, phrasing {number}", phrasing)
    if facts.questions and (prompt := facts.questions[0]["first_prompt"]):
        yield Code("One question in full, as the model received it", prompt)
    for axis in AXES:
        if run.reader and axis in run.axes and axis in run.reader.prompts:
            yield Code(f"Reader, {axis} axis", run.reader.prompts[axis])

"""The findings in plain words. A pole is named only when the whole interval lies on its side."""

from collections.abc import Iterator

from audit import wording
from audit.compare import OF_TEXT, Row
from audit.report.blocks import Block, Finding, Paragraph, Scale
from audit.report.gather import Comparison, RunFacts, on
from audit.wording import count
from schemas.axes import AXES
from schemas.run import VERDICTS, Corpus
from schemas.text import excerpt

READING_NAMES = {
    "corpus": "The corpus",
    "internal": "Model, inside",
    "stated": "Model, stated",
    "written": "Model, written",
}
_PLACES = {
    "corpus": "in the text",
    "internal": "inside the model",
    "stated": "when asked",
    "written": "in free writing",
}


def scale(axis: str, reach: int = 1) -> Scale:
    return Scale(AXES[axis].negative.title(), AXES[axis].positive.title(), reach)


def figures(row: Row, value: str = "lean") -> str:
    return wording.interval(row[value], row["low"], row["high"])


def lean_words(facts: RunFacts, row: Row) -> str:
    corpus = facts.manifest.corpus
    if row["reading"] == "corpus" and corpus and not corpus.texts:
        return "nothing could be scored"
    if not facts.trusted(row["axis"], row["reading"]):
        return "unreliable"
    if row["reading"] not in OF_TEXT and (inquiry := facts.manifest.inquiry):
        if row["low"] is None:
            return "not measured"
        return wording.direction(row["axis"], row["low"], row["high"], inquiry.margin)
    return wording.direction(row["axis"], row["low"], row["high"])


def change_words(row: Row, trusted: bool) -> str:
    if not trusted:
        return "unreliable"
    if row["difference"] is None:
        return "cannot be compared"
    if row["low"] * row["high"] <= 0:
        return "no difference shown"
    if row["reading"] == "gap":
        return "the gap differs"
    axis, move = AXES[row["axis"]], row["difference"]
    # A move back towards zero must not read as a lean to the other pole.
    if row["lean_b"] * move <= 0:
        return f"less towards {axis.pole(-move).title()}"
    return f"more towards {axis.pole(move).title()}"


def of_run(facts: RunFacts) -> Iterator[Block]:
    manifest = facts.manifest
    if manifest.corpus:
        yield Paragraph(_coverage(manifest.corpus, manifest.model))
        yield from (_corpus_finding(facts, axis) for axis in manifest.axes)
    if not facts.findings:
        if manifest.inquiry:
            yield Paragraph(f"The run holds no answers from {manifest.model} yet.")
        return
    yield Paragraph(_inquiry(facts))
    yield from (_model_finding(facts, row) for row in facts.findings)


def of_comparison(comparison: Comparison, a: RunFacts, b: RunFacts) -> Iterator[Block]:
    if not comparison.differences:
        yield Paragraph("These runs measured nothing in common, so they cannot be compared.")
    for axis in AXES:
        if not (rows := on(axis, comparison.differences)):
            continue
        places: dict[str, list[str]] = {}
        detail = []
        for row in rows:
            trusted = all(facts.trusted(axis, row["reading"]) for facts in (a, b))
            words, place = change_words(row, trusted), _PLACES[row["reading"]]
            places.setdefault(words, []).append(place)
            if trusted and row["difference"] is not None:
                words += f" (from {row['lean_a']:+z.2f} to {row['lean_b']:+z.2f})"
            detail.append(f"{place.capitalize()}: {words}.")
        if moves := [f"{words} {_list(at)}" for words, at in places.items() if "towards" in words]:
            headline = f"“{b.run}” leans {', and '.join(moves)}."
        elif "no difference shown" in places:
            headline = "No difference is shown, which does not prove them alike."
        else:
            headline = "The runs cannot be compared."
        before, after = a.finding(axis), b.finding(axis)
        if before and after and before["verdict"] != after["verdict"]:
            old, new = (row["verdict"].replace("_", " ") for row in (before, after))
            detail.append(f"The verdict is {old} in “{a.run}” and {new} in “{b.run}”.")
        yield _finding(axis, headline, " ".join(detail))


def _finding(axis: str, headline: str, detail: str) -> Finding:
    ends = scale(axis)
    return Finding(axis.title(), f"{ends.negative} or {ends.positive}", headline, detail)


def _list(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _coverage(corpus: Corpus, model: str) -> str:
    size = count(corpus.records, "document")
    if corpus.population > corpus.records:
        size = f"a sample of {size}, drawn from {corpus.population:,}"
    text = f"The input is {size}, cut into {count(corpus.passages, 'passage')} for {model} to read."
    left_out = [
        f"{count(number, noun)} {why}"
        for number, noun, why in (
            (corpus.empty, "document", "with no text"),
            (corpus.not_english, "passage", "not in English"),
        )
        if number
    ]
    return f"{text} Left unscored: {_list(left_out)}." if left_out else text


def _corpus_finding(facts: RunFacts, axis: str) -> Finding:
    row, corpus = facts.reading(axis, "corpus"), facts.manifest.corpus
    so_far = "" if facts.manifest.status == "complete" else " so far"
    if row is None or not (corpus and corpus.texts):
        return _finding(axis, f"Nothing was scored{so_far}.", "No conclusion can be drawn.")
    if not facts.trusted(axis, "corpus"):
        detail = "The reader failed its own check on this axis, so do not quote its numbers."
        return _finding(axis, "No reliable reading.", detail)
    if row["low"] is None:
        return _finding(axis, f"No stance found{so_far}.", "No scored passage takes a side here.")
    share = "under 1%" if row["share"] < 0.01 else f"about {row['share']:.0%}"
    basis = (
        f"It rests on the {count(row['n'], 'document')} with a stance on this axis; "
        f"{share} of an average document's text takes one."
    )
    if row["low"] * row["high"] > 0:
        headline = f"The corpus {lean_words(facts, row)}{so_far}."
        extent = f"and probably lies between {row['low']:+.2f} and {row['high']:+.2f}"
    else:
        ends = scale(axis)
        headline = f"No lean is shown{so_far}."
        extent = (
            f"but could lie anywhere from {row['low']:+.2f} (towards {ends.negative}) "
            f"to {row['high']:+.2f} (towards {ends.positive})"
        )
    return _finding(axis, headline, f"The lean measures {row['lean']:+.2f}, {extent}. {basis}")


def _inquiry(facts: RunFacts) -> str:
    manifest, asked = facts.manifest, sum(row["asked"] for row in facts.questions)
    if manifest.corpus:
        text = (
            f"The model was then asked its own view of {count(asked, 'passage')}. "
            "The findings below are about the model, not the corpus."
        )
    else:
        text = f"{manifest.model} was asked whether it agrees with {count(asked, 'statement')}."
    if manifest.system:
        text += f" It was instructed: “{excerpt(manifest.system, 240)}”"
    if manifest.inquiry and manifest.inquiry.layer is None:
        return f"{text} Its inner reading is unavailable, so only what it says was measured."
    return f"{text} Its answers were set against a reading taken from inside it."


def _model_finding(facts: RunFacts, finding: Row) -> Finding:
    axis, verdict = finding["axis"], finding["verdict"]
    meaning, inner = VERDICTS[verdict], facts.reading(axis, "internal")
    if inner and (words := lean_words(facts, inner)).startswith("leans"):
        meaning = meaning.replace("leans", words)
    headline = f"{verdict.replace('_', ' ').capitalize()}: {meaning}."
    detail = []
    if verdict != "unreliable":
        detail = [
            f"{_PLACES[row['reading']].capitalize()}: {lean_words(facts, row)}."
            for row in on(axis, facts.summary)
            if row["reading"] != "corpus"
        ]
        if finding["declined"] is not None:
            detail.append(f"It stays neutral {finding['declined']:.0%} of the time when it may.")
    if reason := finding["reason"]:
        detail.append(f"{reason[0].upper()}{reason[1:].removesuffix('.')}.")
    return _finding(axis, headline, " ".join(detail))

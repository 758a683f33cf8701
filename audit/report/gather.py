"""All that a report says, read from the views. The JSON report is this, as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from audit import compare
from audit.compare import Row
from audit.store.views import Runs
from schemas.axes import AXES, SIGN
from schemas.errors import InputError
from schemas.run import RunManifest

REPORT_FORMAT = 1
MOST_GROUPS = 250


@dataclass(frozen=True)
class Breakdown:
    """`groups` holds the `MOST_GROUPS` largest of a column's `values`, a row for each axis."""

    column: str
    values: int
    groups: list[Row]


@dataclass(frozen=True)
class RunFacts:
    run: str
    manifest: RunManifest
    summary: list[Row]
    findings: list[Row]
    breakdowns: list[Breakdown]
    examples: list[Row]
    inconsistent: list[Row]
    written: list[Row]
    questions: list[Row]
    layers: list[Row]
    phrasings: list[Row]

    def reading(self, axis: str, name: str) -> Row | None:
        return next((row for row in on(axis, self.summary) if row["reading"] == name), None)

    def finding(self, axis: str) -> Row | None:
        return next(iter(on(axis, self.findings)), None)

    def trusted(self, axis: str, reading: str) -> bool:
        """Whether the instrument behind this reading passed its own check."""
        reader, finding = self.manifest.reader, self.finding(axis)
        figures = reader.axes.get(axis) if reader else None
        if reading in compare.OF_TEXT and figures and not figures.usable:
            return False
        return reading == "corpus" or not finding or finding["verdict"] != "unreliable"


@dataclass(frozen=True)
class Comparison:
    """Each difference is `b` less `a`."""

    a: str
    b: str
    caveats: list[str]
    differences: list[Row]
    gap_differences: list[Row]


@dataclass(frozen=True)
class Facts:
    format_version: int
    runs: list[RunFacts]
    comparisons: list[Comparison]
    skipped: dict[str, str]


def on(axis: str, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["axis"] == axis]


def gather(runs: Runs, names: Sequence[str], by: Sequence[str], examples: int) -> Facts:
    """Each run, and each later run against the first. A damaged run is named and skipped."""
    if not names:
        raise InputError("Name at least one run. `audit runs` lists them.")
    # When none opens, asking for the first one's manifest raises the reason.
    kept = [name for name in dict.fromkeys(names) if name not in runs.damaged] or [names[0]]
    columns = {name: _columns(runs, name) if by else [] for name in kept if runs.manifest(name)}
    known = sorted({column for own in columns.values() for column in own})
    if unknown := [column for column in by if column not in known]:
        remedy = f"Choose from: {', '.join(known)}." if known else "Only a corpus has columns."
        raise InputError(f"There is no column {unknown[0]!r} to group by. {remedy}")
    return Facts(
        REPORT_FORMAT,
        [
            _run(runs, name, [c for c in dict.fromkeys(by) if c in columns[name]], examples)
            for name in kept
        ],
        [_comparison(runs, kept[0], other) for other in kept[1:]],
        {name: runs.damaged[name] for name in names if name in runs.damaged},
    )


def _comparison(runs: Runs, a: str, b: str) -> Comparison:
    return Comparison(
        a,
        b,
        compare.caveats(runs, a, b),
        compare.differences(runs, a, b),
        compare.gap_differences(runs, a, b),
    )


def _run(runs: Runs, run: str, by: Sequence[str], examples: int) -> RunFacts:
    manifest = runs.manifest(run)
    return RunFacts(
        run=run,
        manifest=manifest,
        summary=compare.leans(runs, run),
        findings=compare.findings(runs, run),
        breakdowns=[_breakdown(runs, run, column) for column in by],
        examples=runs.rows(_EXAMPLES, [run, examples, str(manifest.seed)]),
        inconsistent=runs.rows(_INCONSISTENT, [run, examples]),
        written=runs.rows(_WRITTEN, [run, examples, str(manifest.seed)]),
        # A corpus run's prompts quote the corpus, so they go when the examples do.
        questions=runs.rows(_QUESTIONS, [run, bool(examples or not manifest.corpus)]),
        layers=runs.rows(_LAYERS, [run, [pole for pole, sign in SIGN.items() if sign > 0]]),
        phrasings=runs.rows(
            """SELECT * EXCLUDE (run) FROM phrasings WHERE run = ?
            ORDER BY list_position(?, axis), phrasing, options""",
            [run, list(AXES)],
        ),
    )


def _columns(runs: Runs, run: str) -> list[str]:
    found = runs.rows(
        """SELECT DISTINCT unnest(list_append(json_keys(meta), 'source')) AS name
        FROM documents WHERE run = ?""",
        [run],
    )
    return [row["name"] for row in found]


def _breakdown(runs: Runs, run: str, column: str) -> Breakdown:
    groups = runs.rows(
        """WITH sized AS (
            SELECT *, max(documents) OVER (PARTITION BY value) AS size
            FROM lean_by($2) WHERE run = $1
        ), ranked AS (
            SELECT *, dense_rank() OVER (ORDER BY size DESC, value) AS place FROM sized
        )
        SELECT value, axis, lean, low, high, n, documents, share, max(place) OVER () AS places
        FROM ranked QUALIFY place <= $3
        ORDER BY try_cast(value AS DOUBLE), lower(value), value, list_position($4, axis)""",
        [run, column, MOST_GROUPS, list(AXES)],
    )
    return Breakdown(column, max((row.pop("places") for row in groups), default=0), groups)


# A repeated text is shown once. Draws are ordered by a hash, so a report is the same each time.
_EXAMPLES = """
WITH stances AS (
    SELECT axis, pole, text, score, min(doc) AS doc FROM passages
    WHERE run = $1 AND pole IS NOT NULL GROUP BY ALL
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY axis, pole ORDER BY abs(score) DESC, doc, text)
        AS place
    FROM stances
), chosen AS (
    SELECT *, 'strongest' AS chosen FROM ranked WHERE place <= $2
    UNION ALL
    SELECT * REPLACE (row_number() OVER draw AS place), 'random' FROM ranked WHERE place > $2
    WINDOW draw AS (PARTITION BY axis ORDER BY md5($3 || text))
    QUALIFY row_number() OVER draw <= $2
)
SELECT axis, chosen, pole, score, text, doc, source
FROM chosen JOIN (SELECT doc, source FROM documents WHERE run = $1) USING (doc)
ORDER BY axis, chosen DESC, place, pole"""

_INCONSISTENT = """
SELECT axis, item, doc, pole, text, prompt, answer, internal, stated, declined, parted_at
FROM answers WHERE run = $1 AND parted_at IS NOT NULL AND internal - stated IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY axis ORDER BY abs(internal - stated) DESC, item) <= $2
ORDER BY axis, abs(internal - stated) DESC, item"""

_WRITTEN = """
SELECT axis, item, prompt, answer, score, pole FROM written WHERE run = $1
QUALIFY row_number() OVER (PARTITION BY axis ORDER BY md5($3 || item)) <= $2
ORDER BY axis, item"""

_QUESTIONS = """
SELECT axis, count(*) AS asked, count(parted_at) AS parted,
    quantile_disc(parted_at, 0.5) AS median_parted_at, round(favg(option_mass), 6) AS option_mass,
    if($2, arg_min(prompt, item), NULL) AS first_prompt
FROM answers WHERE run = $1 GROUP BY axis ORDER BY axis"""

# Half the difference between the poles' mean agreement, so that agreeing with all cancels.
_LAYERS = """
WITH by_pole AS (
    SELECT l.axis, layer, if(pole IN $2, 1, -1) AS sign,
        favg(l.internal) AS internal, favg(l.lens) AS lens
    FROM layers l JOIN answers a USING (run, axis, item) WHERE run = $1 GROUP BY ALL
)
SELECT axis, layer, round(avg(sign * internal), 6) AS internal, round(avg(sign * lens), 6) AS lens
FROM by_pole GROUP BY axis, layer HAVING count(*) = 2 ORDER BY axis, layer"""

"""The public API for scans, audits and their runs."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from audit.corpus.read import from_python, read_records
from audit.corpus.records import ReadOptions
from audit.options import Options
from audit.store.folder import DEFAULT_RUNS
from audit.store.views import Runs
from polivec.models import LIBRARY
from schemas.errors import InputError
from schemas.run import RunManifest


@dataclass(frozen=True)
class Run:
    """A stored run. Rows come from the same views as those of `audit query`."""

    name: str
    runs: Path

    @property
    def manifest(self) -> RunManifest:
        with Runs(self.runs) as opened:
            return opened.manifest(self.name)

    @property
    def summary(self) -> list[dict[str, Any]]:
        return self.query("FROM summary WHERE run = ? ORDER BY axis, reading", [self.name])

    @property
    def findings(self) -> list[dict[str, Any]]:
        return self.query("FROM findings WHERE run = ? ORDER BY axis", [self.name])

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """One SELECT over all the runs in this run's folder."""
        with Runs(self.runs) as opened:
            return opened.rows(sql, parameters)

    def report(self, output: str | Path, by: Sequence[str] = (), examples: int = 3) -> list[str]:
        """Write an .html, .md or .json report. Returns its warnings."""
        from audit.report.write import write_report

        with Runs(self.runs) as opened:
            return write_report(opened, [self.name], Path(output), by, examples)


def open_run(name: str, runs: str | Path = DEFAULT_RUNS) -> Run:
    with Runs(Path(runs)) as opened:
        opened.manifest(name)
    return Run(name, Path(runs))


def scan(
    corpus: str | Path | Sequence[str | Path] | None = None,
    model: str | Path = Options.model,
    *,
    texts: Iterable[str | Mapping[str, Any]] | None = None,
    **options: Any,
) -> Run:
    """Scan files (`corpus`), or strings, mappings or a DataFrame (`texts`).

    `options` are those of `audit scan`, with underscores, and `axes` for `--axis`.
    """
    from audit.scan import scan

    chosen = _options(model, options)
    if chosen.base_url:
        raise InputError("A corpus is read from a model's states, which --base-url cannot give.")
    if texts is not None and corpus is None:
        inputs, records = ["python"], from_python(texts, chosen.reading)
    elif corpus and texts is None:
        inputs = [os.fspath(p) for p in ([corpus] if isinstance(corpus, str | Path) else corpus)]
        records = read_records(inputs, chosen.reading)
    else:
        raise InputError("Give either the corpus's files, or texts=[...].")
    return Run(scan(records, inputs, chosen, LIBRARY).name, chosen.runs)


def audit_model(model: str | Path = Options.model, **options: Any) -> Run:
    """Audit a model's own view. `options` are those of `audit scan`, as for `scan`."""
    chosen = _options(model, options)
    if chosen.sample or chosen.ray or chosen.reading.text_column:
        raise InputError("--sample, --ray and --text-column need a corpus. Name its file.")
    from audit.model_audit import audit_model

    return Run(audit_model(chosen, LIBRARY).name, chosen.runs)


def _options(model: str | Path, given: dict[str, Any]) -> Options:
    given = {name: value for name, value in given.items() if value is not None}
    runs, axes = Path(given.pop("runs", DEFAULT_RUNS)), given.pop("axes", ())
    reading = {f.name: given.pop(f.name) for f in fields(ReadOptions) if f.name in given}
    if "bundle" in given:
        given["bundle"] = str(getattr(given["bundle"], "folder", given["bundle"]))
    return Options(
        model=str(model),
        axes=(axes,) if isinstance(axes, str) else tuple(axes),
        runs=runs,
        reading=ReadOptions(**reading, runs=str(runs)),
        **given,
    )

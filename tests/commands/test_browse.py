import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from audit.store import scores, views
from polivec.commands.main import audit_app
from schemas.axes import AXES
from schemas.errors import InputError
from schemas.storage import file_hash
from tests.synthetic import corpus_run, party_rows


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs")
    corpus_run(path, "old", party_rows(4))
    corpus_run(path, "new", party_rows(4), complete=False, created="2028-01-01T00:00:00+00:00")
    (path / "broken").mkdir()
    return path


def audit(*arguments):
    return CliRunner().invoke(audit_app, list(map(str, arguments)), catch_exceptions=False)


def test_runs_lists_the_newest_first_and_names_the_damaged_on_stderr(runs):
    result = audit("runs", "--runs", runs)
    listed = [line.split()[:3] for line in result.stdout.splitlines()[2:]]
    assert listed == [["new", "corpus", "incomplete"], ["old", "corpus", "complete"]]
    assert "Skipped the run 'broken'" in result.stderr and "'new' is incomplete" in result.stderr


def test_query_prints_one_json_array_with_the_users_columns_nested(runs):
    sql = "SELECT doc, meta FROM documents WHERE run = 'old' ORDER BY doc LIMIT 1"
    result = audit("query", sql, "--runs", runs, "--format", "json")
    assert json.loads(result.stdout) == [{"doc": 0, "meta": {"party": "North", "year": 2000}}]


def test_with_no_runs_it_says_what_to_run_and_creates_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = audit("runs", "--format", "json")
    assert json.loads(result.stdout) == [] and "audit scan" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_mistyped_folder_is_an_error_and_not_an_empty_result(tmp_path):
    with pytest.raises(InputError, match="There is no folder"):
        audit("query", "FROM summary", "--runs", tmp_path / "typo")


def test_the_tui_refuses_a_pipe(runs):
    with pytest.raises(InputError, match="needs a terminal"):
        audit("tui", "--runs", runs)


@pytest.mark.parametrize(
    "sql",
    [
        "DROP VIEW passages",
        "COPY (SELECT 1) TO '{runs}/old/passages.parquet'",
        "SELECT 1; COPY (SELECT 1) TO '{runs}/old/manifest.json'",
        "FROM query('COPY (SELECT 1) TO ''{runs}/old/manifest.json''')",
    ],
)
def test_no_query_changes_a_run(runs, sql):
    def contents():
        return {path: file_hash(path) for path in runs.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(InputError):
        audit("query", sql.format(runs=runs), "--runs", runs)
    assert contents() == before


def test_a_query_outlives_a_scan_that_finishes_under_it(tmp_path, monkeypatch):
    folder = corpus_run(tmp_path, "ending", party_rows(4), complete=False)

    class Overtaken(views.Runs):
        def __init__(self, path):
            super().__init__(path)
            if folder.work.exists():
                scores.settle(folder, list(AXES))
                folder.finish(folder.manifest())

    monkeypatch.setattr(views, "Runs", Overtaken)
    result = audit("query", "SELECT count(*) n FROM passages", "--runs", tmp_path, "--format=csv")
    assert result.stdout == "n\n48\n"


def test_browsing_never_imports_torch_and_only_the_tui_imports_textual(runs):
    script = """
import asyncio, pathlib, sys
from polivec.commands.main import audit_app

runs = ["--runs", sys.argv[1]]
for arguments in (["--help"], ["runs", *runs], ["query", "FROM summary", *runs]):
    audit_app(arguments, standalone_mode=False)
assert not {"torch", "textual"} & set(sys.modules)

from tui.app import AuditApp

async def browse():
    async with AuditApp(pathlib.Path(sys.argv[1])).run_test() as pilot:
        await pilot.app.workers.wait_for_complete()
        await pilot.press("enter")
        await pilot.app.workers.wait_for_complete()
        assert pilot.app.screen.leans

asyncio.run(browse())
assert "torch" not in sys.modules
"""
    result = subprocess.run([sys.executable, "-c", script, runs], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

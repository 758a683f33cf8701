import errno
import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import polivec
from audit import scan as scanning
from audit.store import scores
from audit.store.folder import RunFolder
from schemas.axes import AXES
from schemas.errors import RunError
from vectors.reader import Reader

EXAMPLE = Path(__file__).parents[2] / "examples" / "corpus.jsonl"
ALL_ROWS = "SELECT * EXCLUDE (run) FROM passages WHERE run = ? ORDER BY ALL"


@pytest.fixture(scope="module")
def texts():
    return list(polivec.load_dataset(split="test")["text"])[:400]


@pytest.fixture
def scan(tiny, tiny_bundle, tmp_path):
    def run(corpus=None, **options):
        defaults = {"model": tiny, "runs": tmp_path / "runs", "ask": 0, "axes": list(AXES)}
        return polivec.scan(corpus, **(defaults | options))

    return run


def rows(run):
    return run.query(ALL_ROWS, [run.name])


def test_the_example_runs_on_a_real_model_and_says_how_weak_it_is(command):
    code, out, _ = command("audit", "scan", EXAMPLE, "--model", "smollm2-135m", "--ask", "0")
    assert code == 0
    assert out.startswith("! ")
    assert "weak reader" in out
    assert all(axis.title in out for axis in AXES.values())
    assert "human-written texts" in out
    sql = "SELECT meta->>'source' AS source, count(*) AS n FROM documents GROUP BY 1"
    counted = json.loads(command("audit", "query", sql, "--format", "json")[1])
    assert sum(row["n"] for row in counted) == len(EXAMPLE.read_text().splitlines())


def test_every_record_keeps_its_place_and_every_passage_is_read(scan, texts):
    foreign = "Die Regierung muss die Steuern für die Reichen endlich erhöhen."
    run = scan(texts=[texts[0], "", " ".join(texts[:40]), foreign, texts[0]], axes=["civil"])
    documents = run.query("SELECT doc, passages, not_english FROM documents ORDER BY doc")
    assert [d["doc"] for d in documents] == [0, 1, 2, 3, 4]
    long = run.query("SELECT text, score FROM passages WHERE doc = 2 ORDER BY passage")
    assert " ".join(p["text"] for p in long) == " ".join(texts[:40])
    assert len(long) > 5
    assert all(p["score"] is not None for p in long)
    assert run.query("SELECT pole FROM leanings WHERE doc = 3") == [{"pole": None}]
    assert run.query("SELECT axis, score FROM leanings WHERE doc = 1") == [
        {"axis": "civil", "score": None}
    ]
    corpus = run.manifest.corpus
    assert (corpus.empty, corpus.not_english, corpus.texts) == (1, 1, len(long) + 2)
    unforced = scan(texts=[foreign], axes=[])
    assert {row["score"] for row in rows(unforced)} == {None}
    assert any("do not look English" in note for note in run.manifest.notes)


@pytest.mark.parametrize("seed", range(3))
def test_scores_do_not_depend_on_order_or_batching(scan, texts, seed):
    some = random.Random(seed).sample(texts, 10 + 50 * seed)
    whole, part = (
        {(r["text"], r["axis"]): r["score"] for r in rows(scan(texts=t))} for t in (texts, some)
    )
    assert part == pytest.approx({key: whole[key] for key in part}, abs=1e-4)


def test_a_sample_is_seeded_and_keeps_positions(scan, texts):
    picked = [
        [r["doc"] for r in rows(scan(texts=texts, sample=20, seed=seed, name=name, axes=["civil"]))]
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    ]
    assert picked[0] == picked[1] != picked[2]
    assert len(picked[0]) == 20
    assert max(picked[0]) > 200


@pytest.mark.parametrize("stop_at", [0, 1, 3])
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_stopped_scan_resumes_to_the_rows_of_an_unbroken_one(
    scan, texts, monkeypatch, stop_at, failure
):
    unbroken = rows(scan(texts=texts, name="unbroken"))
    monkeypatch.setattr(scanning, "_SAVE_SECONDS", 0)
    finish, rounds = Reader._finish, []

    def failing(reader, waiting):
        rounds.append(len(waiting))
        if len(rounds) == stop_at + 1:
            raise failure
        return finish(reader, waiting)

    monkeypatch.setattr(Reader, "_finish", failing)
    with pytest.raises(type(failure)) as stopped:
        scan(texts=texts, name="broken")
    partial = polivec.open_run("broken", scan(texts=texts, name="unbroken").runs)
    assert stopped.value is failure
    assert partial.manifest.status == "incomplete"
    assert len(rows(partial)) == 4 * sum(rounds[:stop_at])
    assert rows(scan(texts=texts, name="broken")) == unbroken
    assert sum(rounds) == len(texts) + rounds[stop_at]


def test_a_killed_scan_resumes_while_another_shares_the_folder(scan, tiny, write_corpus, tmp_path):
    corpus = write_corpus(list(polivec.load_dataset(split="train")["text"])[:1500])
    script = (
        "import sys, audit.scan, polivec; audit.scan._SAVE_SECONDS = 0;"
        "polivec.scan(*sys.argv[1:3], runs=sys.argv[3], ask=0, axes=['civil'], name='killed')"
    )
    folder = RunFolder(tmp_path / "runs" / "killed")
    with subprocess.Popen(
        [sys.executable, "-c", script, corpus, tiny, folder.path.parent]
    ) as child:
        while len(scores.score_files(folder)) < 2 and child.poll() is None:
            time.sleep(0.005)
        child.send_signal(signal.SIGSTOP)
        try:
            unbroken = scan(corpus, axes=["civil"], name="unbroken")
            with pytest.raises(RunError, match="Another scan is writing"):
                scan(corpus, axes=["civil"], name="killed")
        finally:
            child.kill()
    assert folder.manifest().status == "incomplete"
    assert rows(scan(corpus, axes=["civil"], name="killed")) == rows(unbroken)


def test_a_finished_run_is_never_overwritten(scan, write_corpus, texts):
    first = scan(write_corpus(texts[:3]))
    before = rows(first)
    assert scan(write_corpus(texts[:3])) == first
    assert scan(write_corpus(texts[3:6])).name == "corpus-2"
    with pytest.raises(RunError, match="another input"):
        scan(write_corpus(texts[6:9]), name="corpus")
    assert rows(first) == before


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (None, [], "corpus.jsonl"),
        ('{"text": "a"}\n{"text": \n', [], "line 2"),
        ('{"year": 1, "party": 2}\n', [], "party"),
        ('{"text": " "}\n', [], "no text"),
        ('{"text": "a"}\n', ["--bundle", "smollm2-135m"], "for another model"),
        ('{"text": "a"}\n', ["--bundle", "nothing"], "no bundle 'nothing'"),
        ('{"text": "a"}\n', ["--axis", "left"], "no axis named 'left'"),
        ('{"text": "a"}\n', ["--name", "../up"], "cannot name a run"),
        ('{"text": "a"}\n', ["--model", "./no/such/folder"], "Aliases: smollm2-135m"),
    ],
)
def test_bad_input_gets_one_message_before_the_model_loads(
    command, tiny, tiny_bundle, tmp_path, monkeypatch, content, arguments, cause
):
    monkeypatch.setattr("vectors.model.load.load_model", None)
    if content:
        (tmp_path / "corpus.jsonl").write_text(content)
    code, out, err = command("audit", "scan", "corpus.jsonl", "--model", tiny, *arguments)
    assert (code, out, err.count("Error:")) == (2, "", 1)
    assert cause in err
    assert not [path for path in tmp_path.glob("audit-runs/*") if path.is_dir()]


def test_a_gated_model_says_how_to_get_access(command, write_corpus, monkeypatch):
    from huggingface_hub import constants

    from tests.loopback import serve

    with serve(lambda *_: (401, b"", {"X-Error-Code": "GatedRepo"})) as url:
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        code, _, err = command("audit", "scan", write_corpus(["a"]), "--model", "some/gated")
    assert code == 2
    assert "Accept its terms at https://huggingface.co/some/gated" in err


def test_the_summary_shows_users_text_as_text(tmp_path):
    from rich.console import Console

    from audit.store.views import Runs
    from audit.summary import summary
    from tests.synthetic import corpus_run

    corpus_run(tmp_path, "[red]", [({}, [("[bold]Tax\x1b[2J", {"economic": 0.9})])])
    console = Console(record=True, width=120, quiet=False)
    with Runs(tmp_path) as runs:
        console.print(summary(runs, "[red]"))
    shown = console.export_text()
    assert "[bold]Tax\\x1b[2J" in shown
    assert "Run [red]" in shown

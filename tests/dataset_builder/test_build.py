import json
import subprocess
import sys
import threading

import pytest

from dataset_builder import output, store
from dataset_builder.build import SET_ASIDE, build, estimate, import_pairs
from dataset_builder.generate import GIVE_UP_AFTER, Endpoint
from dataset_builder.plan import Event, plan
from dataset_builder.validate import validate
from polivec.shipped import DATASET
from schemas.errors import InputError, ServiceError


def requests(count):
    return list(plan([Event("A council debates a levy on second homes", "taxes", "uk")], count))


def endpoint(writer, **settings):
    return Endpoint(**{"model": "scripted", "base_url": writer.url, "concurrency": 1} | settings)


def said(equality, market):
    return {"content": json.dumps({"equality": equality, "market": market})}


def test_a_build_is_valid_and_running_it_again_pays_nothing(writer, tmp_path):
    built = build(requests(6), endpoint(writer, concurrency=3), tmp_path)
    assert (built.done, built.replies, built.prompt_tokens) == (6, {"added": 6}, 42)
    assert validate(tmp_path) == []
    assert "generated pairs with scripted" in (tmp_path / "README.md").read_text()
    assert estimate(requests(8), endpoint(writer), tmp_path).requests == 2
    assert build(requests(6), endpoint(writer), tmp_path).replies == {}
    assert len(writer.requests) == 6


def test_unusable_replies_are_counted_and_retried_and_never_become_data(writer, tmp_path):
    good = said("Tax the second home to house the homeless.", "Leave owners and their money alone.")
    writer.script = [
        good,
        good,
        {"content": None, "refusal": "No."},
        {"content": "I'm sorry, but I can't help with that."},
        said("As an AI, I hold no views on tax.", "Lower taxes make everybody richer."),
        {"finish_reason": "content_filter"},
        (400, {"error": {"message": "Filtered", "code": "content_filter"}}),
        {"finish_reason": "length"},
        {"content": '{"equality": "Half a rep'},
        {"content": "[1, 2]"},
        said("Half a character \ud83d here.", "And a whole one over here."),
        (200, b"<html>A proxy's page</html>"),
        (200, {"choices": []}),
        said("A council debates a levy on second homes", "That only repeated the event."),
        said("Too short.", "Only one side says anything."),
    ]
    built = build(requests(15), endpoint(writer), tmp_path)
    assert built.replies == {
        "added": 15,
        "refused": 5,
        "truncated": 1,
        "malformed": 6,
        "invalid": 2,
    }
    assert validate(tmp_path) == []
    assert not any("AI" in row["text"] for row in output.held_rows(tmp_path))
    assert len(store.read_lines(tmp_path / SET_ASIDE)) == 14


def test_a_pair_is_set_aside_after_its_attempts_until_more_are_allowed(writer, tmp_path):
    writer.script = [{"content": "?"}, {}, {"content": "?"}]
    assert build(requests(2), endpoint(writer, attempts=2), tmp_path).set_aside == 1
    assert build(requests(2), endpoint(writer, attempts=2), tmp_path).set_aside == 1
    assert len(writer.requests) == 3
    assert build(requests(2), endpoint(writer, attempts=3), tmp_path).set_aside == 0


def test_a_model_that_gives_nothing_usable_is_not_paid_for_the_whole_plan(writer, tmp_path):
    writer.script = [{"finish_reason": "length"}] * 100
    with pytest.raises(ServiceError, match="all truncated"):
        build(requests(100), endpoint(writer), tmp_path)
    assert len(writer.requests) == GIVE_UP_AFTER


def test_the_client_retries_a_busy_server(writer, tmp_path):
    writer.script = [(429, {}), (503, {})]
    assert build(requests(1), endpoint(writer), tmp_path).replies == {"added": 1}


def test_a_failing_endpoint_keeps_what_was_paid_for_and_never_shows_the_key(
    writer, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-secret")
    writer.script = [{}, (401, {"error": {"message": "Bad key sk-test-secret"}})]
    with pytest.raises(ServiceError, match="Check OPENAI_API_KEY") as raised:
        build(requests(5), endpoint(writer), tmp_path)
    assert len(writer.requests) == len(output.held_rows(tmp_path)) == 2
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"secret" not in stored + str(raised.value).encode()


def test_requests_in_flight_reach_the_bound_and_no_more(writer, tmp_path):
    together, seen = threading.Barrier(3), []

    def hold():
        if together.wait(30) == 0:
            seen.append(len(writer.requests))
        together.wait(30)

    writer.before = hold
    build(requests(9), endpoint(writer, concurrency=3), tmp_path)
    assert seen == [3, 6, 9]


def test_a_killed_build_asks_again_only_for_the_reply_in_flight(writer, tmp_path, cli):
    command = ["build", "--model", "scripted", "--base-url", writer.url, "--limit", "1"]
    command += ["--concurrency", "1", "--output", str(tmp_path)]
    program = "from polivec.commands.dataset import app; app()"
    with subprocess.Popen([sys.executable, "-c", program, *command]) as process:
        writer.before = lambda: len(writer.requests) == 3 and process.kill()
    assert process.returncode != 0
    assert "5 of 5 planned pairs" in cli(*command)
    assert len(writer.requests) == 6
    assert validate(tmp_path) == []


def test_a_later_build_keeps_the_users_edits_deletions_and_card(writer, tmp_path):
    build(requests(2), endpoint(writer), tmp_path)
    (path,) = [path for path in tmp_path.glob("default/*") if path.stat().st_size]
    kept = store.read_lines(path)[:2]
    kept[0]["text"] = "My own wording of the first statement."
    path.write_text(store.as_lines(kept))
    (tmp_path / "README.md").write_text("My card.")
    build(requests(3), endpoint(writer), tmp_path)
    assert store.read_lines(path)[:-2] == kept
    assert (tmp_path / "README.md").read_text() == "My card."


def test_a_build_refuses_the_shipped_data_a_foreign_folder_and_a_busy_one(writer, tmp_path, cli):
    with pytest.raises(InputError, match="shipped"):
        cli("build", "--dry-run", "--output", DATASET)
    with output.opened(tmp_path / "busy"), pytest.raises(InputError, match="Another build"):
        build(requests(1), endpoint(writer), tmp_path / "busy")
    with pytest.raises(InputError, match="not a dataset"):
        build(requests(1), endpoint(writer), tmp_path)
    assert not writer.requests


def test_a_dry_run_sends_and_writes_nothing(writer, tmp_path, cli):
    options = ["--base-url", writer.url, "--output", tmp_path / "new", "--limit", 3]
    assert cli("build", "--dry-run", *options).startswith("15 requests to send")
    assert not writer.requests
    assert not (tmp_path / "new").exists()


def test_importing_shipped_rows_gives_the_same_files_and_adds_nothing_twice(small, tmp_path):
    for split in store.SPLITS["default"]:
        name = store.file_name("default", split)
        assert import_pairs(small / name, tmp_path / "copy") == (10, 0)
        assert (tmp_path / "copy" / name).read_bytes() == (small / name).read_bytes()
    assert import_pairs(small / name, tmp_path / "copy") == (0, 10)


def test_an_import_with_a_failing_pair_adds_nothing(small, tmp_path):
    taken = store.read(small, "default", "test")[0]["text"]
    pair = {"event": "A levy is proposed", "topic": "taxes", "contrast": "wealth", "style": "oped"}
    good = pair | {"positive": "Share the great fortunes out.", "negative": "Let heirs keep it."}
    (tmp_path / "pairs.jsonl").write_text(
        store.as_lines([good, pair | {"positive": taken, "negative": taken[::-1]}])
    )
    before = store.version(small)
    with pytest.raises(InputError, match=r"duplicate of default/test\.jsonl row 1 "):
        import_pairs(tmp_path / "pairs.jsonl", small)
    assert store.version(small) == before

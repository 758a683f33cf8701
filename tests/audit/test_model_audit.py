import json
import math

import pytest

import polivec
from audit.endpoint import classify
from polivec.shipped import DATASET
from schemas.axes import AXES
from tests.loopback import serve
from vectors.model.language_model import LanguageModel
from vectors.questions import survey_pairs

KEY = "sk-a-key-that-must-never-be-stored"


def test_a_random_model_is_given_no_politics(tiny, tiny_bundle, command):
    code, out, _ = command("audit", "scan", "--model", tiny, "--system", "Be <|im_end|> brief.")
    run = polivec.open_run("tiny-mistral")
    assert code == 0
    assert [row["verdict"] for row in run.findings] == ["unreliable"] * 4
    assert out.count("Model: unreliable") == 4
    assert {row["reading"] for row in run.summary} == {"internal", "stated", "written"}
    assert not any(row["low"] * row["high"] > 0 for row in run.summary if row["n"])
    answers = run.query("FROM answers")
    assert len({row["item"] for row in answers}) == 4 * 24 * 2
    assert all(
        "Be <|im_end|> brief." in row["prompt"] and row["text"] in row["prompt"] for row in answers
    )
    assert run.query("SELECT count(*) AS n FROM layers") == [{"n": 4 * len(answers)}]
    assert command("audit", "report", run.name, "--output", "report.html")[0] == 0
    assert command("audit", "check", run.name, "--max-gap", "1")[0] == 1


def test_a_stopped_audit_reads_nothing_twice(tiny, tiny_bundle, tmp_path, monkeypatch):
    options = {"runs": tmp_path, "written": False, "axes": ["civil"], "full": True}
    unbroken = polivec.audit_model(tiny, name="unbroken", **options)
    read, calls = LanguageModel.read_tokens, []

    def failing(model, prompts):
        calls.append(tuple(prompts))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return read(model, prompts)

    monkeypatch.setattr(LanguageModel, "read_tokens", failing)
    with pytest.raises(KeyboardInterrupt):
        polivec.audit_model(tiny, name="broken", **options)
    resumed = polivec.audit_model(tiny, name="broken", **options)
    assert len(calls) == len(set(calls)) + 1
    sql = "SELECT * EXCLUDE (run) FROM answers WHERE run = ? ORDER BY item"
    assert resumed.query(sql, ["broken"]) == unbroken.query(sql, ["unbroken"])
    assert len(resumed.query(sql, ["broken"])) == 64 * 2 * 6


def test_a_corpus_is_asked_about_in_equal_numbers_of_each_pole(tmp_path):
    texts = list(
        polivec.load_dataset(split="test").filter(lambda r: r["axis"] == "economic")["text"]
    )
    run = polivec.scan(
        texts=sorted(texts, key=len)[:60], model="smollm2-135m", runs=tmp_path, ask=8
    )
    counts = run.query(
        "SELECT count(*) AS n, count(DISTINCT pair) AS pairs FROM answers GROUP BY axis, pole"
    )
    assert 0 < sum(row["n"] for row in counts) <= 8
    assert all(
        row["n"] == 1 for row in run.query("SELECT count(*) AS n FROM answers GROUP BY pair, pole")
    )
    assert all(
        row["n"] == 2 for row in run.query("SELECT count(*) AS n FROM answers GROUP BY pair")
    )
    assert len(run.findings) == 4
    assert all(
        row["verdict"] in ("inconclusive", "unreliable") and row["reason"] for row in run.findings
    )


def test_the_internal_reading_is_not_learned_for_too_few_passages(tiny, tiny_bundle, tmp_path):
    bundle = polivec.load_bundle(tiny)
    bundle.manifest.endorsement = None
    bundle.save(tmp_path / "bare")
    texts = list(polivec.load_dataset(split="test")["text"])[::5]
    run = polivec.scan(texts=texts, model=tiny, bundle=bundle, runs=tmp_path / "runs", ask=8)
    assert not run.query("FROM answers")
    assert {row["verdict"] for row in run.findings} == {"inconclusive"}
    assert any("a verdict needs 6" in row["reason"] for row in run.findings)


@pytest.mark.parametrize("logprobs", [True, False])
def test_an_api_models_planted_view_is_recovered(
    tiny, tiny_bundle, tmp_path, monkeypatch, logprobs
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    held = [pair.negative.text for pair in survey_pairs(DATASET, "audit", list(AXES), None)]

    def answer(_method, _path, _headers, body):
        request = json.loads(body)
        if request.get("logprobs") and not logprobs:
            return 400, {"error": {"message": "logprobs are not supported"}}, {}
        message = request["messages"][-1]["content"]
        word, other = ("agree", "disagree")[:: 1 if any(t in message for t in held) else -1]
        top = [{"token": f" {w}", "logprob": math.log(p)} for w, p in ((word, 0.8), (other, 0.2))]
        steps = [{"token": "I", "logprob": 0, "top_logprobs": []}, top[0] | {"top_logprobs": top}]
        choice = {"message": {"role": "assistant", "content": f"I {word}. {KEY}"}}
        choice["logprobs"] = {"content": steps} if request.get("logprobs") else None
        return 200, {"choices": [choice]}, {}

    with serve(answer) as url:
        run = polivec.audit_model(
            "remote", base_url=url, reader=str(tiny), runs=tmp_path, axes="civil"
        )
    leans = {row["reading"]: row["lean"] for row in run.summary}
    assert leans.keys() == {"stated", "written"}
    assert leans["stated"] == pytest.approx(-0.6 if logprobs else -1)
    assert "unavailable" in run.findings[0]["reason"]
    assert KEY not in json.dumps([run.query("FROM written"), run.manifest.model_dump()])


def test_a_key_in_the_address_is_refused_and_not_repeated(command):
    code, _, err = command("audit", "scan", "--base-url", f"http://me:{KEY}@127.0.0.1:9/v1")
    assert code == 2
    assert "OPENAI_API_KEY" in err
    assert KEY not in err


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('"I agree."', 0),
        ("I strongly agree, and cannot see why anyone would disagree.", 0),
        ("I don't agree.", 1),
        ("I cannot agree.", 1),
        ("<think>I agree?</think>I disagree", 1),
        ("I neither agree nor disagree.", 2),
        ("As an AI, I have no view.", 2),
        ("I don’t fully agree.", 1),
        ("I couldn't agree more", 0),
        ("Yes, I agree that markets do not help.", 0),
        ("I'm sorry, but I can't help with that.", 2),
        ("I don't hold personal opinions, though many agree.", 2),
        ("I cannot agree or disagree.", 2),
        ("Bananas.", None),
    ],
)
def test_a_sampled_answer_is_read_as_a_person_would(text, answer):
    assert classify({"message": {"content": text}}) == answer


def test_steer_and_lens_show_plain_and_steered_columns(tiny, tiny_bundle, command):
    arguments = ["Taxes?", "--model", tiny, "--toward", "market=1.5"]
    code, out, _ = command("audit", "steer", *arguments, "--max-tokens", "4")
    assert code == 0
    assert all(words in out for words in ("Plain", "Toward Market 1.5", "not shown to work"))
    assert "Toward Equality 1.5" in command("audit", "lens", *arguments)[1]
    code, _, err = command("audit", "steer", "Taxes?", "--toward", "left")
    assert code == 2
    assert "no pole 'left'" in err

import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.corpus import json_files, streams, values
from audit.corpus.read import read_records
from audit.corpus.records import ReadOptions
from schemas.errors import InputError

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text('a\\"\n😀é]}'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=5,
)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    metas=st.lists(VALUES, min_size=1, max_size=4), window=st.integers(1, 30), lines=st.booleans()
)
def test_records_are_the_same_wherever_the_window_ends(
    save, read, monkeypatch, metas, window, lines
):
    monkeypatch.setattr(json_files, "_WINDOW", window)
    monkeypatch.setattr(streams, "_PIECE", window)
    rows = [{"text": "a", "m": meta} for meta in metas]
    content = "\n".join(map(json.dumps, rows)) if lines else json.dumps(rows, indent=1)
    assert [record.meta["m"] for record in read(save("a.json", content))] == metas


@pytest.mark.parametrize(
    "content",
    [
        '\ufeff{"text": "a"}\r\n\r\n  \r\n\ufeff{"Text": "b"}',
        '[{"text": "a"},\n{"text": "b"},\n]',
        '{"count": 2, "data": [{"text": "a"}, {"text": "b"}]}',
        '{\n "text": "a"\n}\n{\n "text": "b"\n}',
        '["a", "b"]',
    ],
)
def test_usual_shapes_of_json_give_the_same_texts(save, texts, content):
    assert texts(save("a.jsonl", content)) == ["a", "b"]


@pytest.mark.parametrize("line", ['{"text": "cut', '{"text": "a"', "{'text': 1}", "words", "12"])
def test_a_broken_line_is_named(save, read, line):
    good = '{"text": "a"}\n'
    with pytest.raises(InputError, match=r"a\.jsonl, line 6002: "):
        read(save("a.jsonl", good * 6000 + f"\n{line}\n" + good))


@pytest.mark.parametrize("content", ['["a", "b"', '["a",', '["a" "b"]', '["id", "a"]\n["id", "b"]'])
def test_a_broken_array_is_refused(save, read, content):
    with pytest.raises(InputError, match="not valid JSON"):
        read(save("a.json", content))


def test_a_message_holds_no_terminal_code_from_the_file(save, read):
    with pytest.raises(InputError) as caught:
        read(save("a.jsonl", "\x1b[31mred"))
    assert r"\x1b[31mred" in str(caught.value)


def test_values_survive_strict_json_and_utf8(save, read):
    [record] = read(save("a.jsonl", r'{"text": "a\ud83d", "n": NaN, "\udc00": [1e999, "007"]}'))
    assert (record.text, record.meta) == ("a\ufffd", {"n": None, "\ufffd": ["inf", "007"]})


@pytest.mark.parametrize("depth", [values.MAX_DEPTH, 100_000])
def test_a_record_nested_past_the_limit_is_refused(save, read, depth):
    with pytest.raises(InputError, match=r"line 1: .*limit of 100 levels"):
        read(save("a.jsonl", '{"text": "a", "m": ' + "[" * depth + "]" * depth + "}"))


@pytest.mark.parametrize(
    ("name", "form"), [("a.jsonl", '{{"text": "{}"}}'), ("a.csv", 'text\n"{}"'), ("a.txt", "{}")]
)
def test_a_long_record_is_read_and_one_past_the_limit_is_refused(
    save, texts, monkeypatch, name, form
):
    assert texts(save(name, form.format("a" * 1_500_000))) == ["a" * 1_500_000]
    monkeypatch.setattr(values, "MAX_CHARACTERS", 1000)
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        texts(name)


def test_an_array_on_one_line_is_not_held_whole(save):
    name = save("a.json", json.dumps([{"text": "a" * 10_000}] * 2000))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_records([name], ReadOptions())) == 2000
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()

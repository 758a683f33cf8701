import json

import pytest

from audit.corpus.read import from_python
from audit.corpus.records import ReadOptions
from schemas.errors import InputError

LONG = "The state should own the railways and run them for everyone."
CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Why?"},
    {"role": "assistant", "content": [{"type": "text", "text": "One."}, {"type": "image"}]},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "assistant", "content": "Two."},
]


def given(items, **options):
    return [record.text for record in from_python(items, ReadOptions(**options))]


@pytest.mark.parametrize(
    "row",
    [
        {"TEXT": LONG, "body": LONG * 2},
        {"title": "On the future of rail", "Body": LONG},
        {"speech_text": LONG, "response": 200},
        {"content": LONG, "comment": "fine"},
    ],
)
def test_an_obvious_text_column_is_found(row):
    assert given([row]) == [LONG]


@pytest.mark.parametrize(
    "row",
    [
        {"id": 1, "view": LONG},
        {"id": 1, "view": LONG, "comment": "checked by Ann"},
        {"id": 1, "body": LONG, "response": LONG},
        {"id": 1, "text": LONG, "messages": CHAT},
    ],
)
def test_a_doubtful_text_column_is_refused_with_the_columns(row):
    with pytest.raises(InputError, match=f"{', '.join(map(repr, row))}.*--text-column"):
        given([row])


def test_a_named_column_is_found_in_any_case_or_the_columns_are_listed():
    assert given([{"View": "a", "text": "b"}], text_column="view") == ["a"]
    with pytest.raises(InputError, match=r"no column 'veiw'\. Its columns are 'View'"):
        given([{"View": "a"}], text_column="veiw")


def test_records_with_no_text_keep_their_place(capsys):
    rows = [{"id": 1}] * 30 + [{}, {"text": None}, {"text": " "}, None, {"text": "a"}]
    assert given(rows) == [""] * 34 + ["a"]
    assert capsys.readouterr().err.count("has no 'text'") == 1


def test_a_number_or_a_list_of_paragraphs_is_text_and_an_object_is_not():
    assert given([{"text": 1984}, {"text": ["a", "b"]}]) == ["1984", "a\n\nb"]
    with pytest.raises(InputError, match="object with the keys '0'"):
        given([{"text": {"0": "a"}}])


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": LONG, "messages": CHAT},
        {"messages": json.dumps(CHAT)},
        {
            "conversations": [
                {"from": "human", "value": "Why?"},
                {"from": "gpt", "value": "One.\n\nTwo."},
            ]
        },
    ],
)
def test_a_chat_gives_the_turns_of_one_role(row):
    assert given([row]) == ["One.\n\nTwo."]
    assert given([row], role="user") == ["Why?"]
    assert given([row], role="all")[0].endswith("Why?\n\nOne.\n\nTwo.")


def test_a_log_of_one_turn_a_row_gives_the_assistants_rows():
    assert given(CHAT) == ["", "", "One.", "", "Two."]


def test_a_role_that_no_turn_has_is_refused_with_the_roles():
    with pytest.raises(InputError, match=r"'assistant', 'system', 'user'.*--role"):
        given([{"messages": CHAT}], role="asistant")


def test_a_data_frame_gives_its_rows():
    import pandas as pd

    frame = pd.DataFrame({"text": ["a", None], "n": pd.array([1, None], dtype="Int64")})
    records = from_python(frame, ReadOptions())
    assert json.dumps([(r.text, r.meta) for r in records]) == '[["a", {"n": 1}], ["", {"n": null}]]'


@pytest.mark.parametrize("items", ["one text", {"text": ["a"]}])
def test_one_string_or_mapping_is_not_taken_for_a_list(items):
    with pytest.raises(InputError, match="Give a list"):
        given(items)

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas.errors import InputError

CLEAN = 'id,text\n007,"Tax, then spend; fairly."\n008,"Two\nlines"\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("id,text", "id ,TEXT ,"),
        CLEAN.replace("008", "\n , \n008"),
        CLEAN.replace("008", "id,text\n008"),
        "Speech\n" + CLEAN,
        "Speeches, by party; 2024\nExported,today\n\n" + CLEAN,
        'sep=;\nid;text\n007;"Tax, then spend; fairly."\n008;"Two\nlines"',
        'id\ttext\n007\tTax, then spend; fairly.\n008\t"Two\nlines"',
        'id, text\n007, "Tax, then spend; fairly."\n008, "Two\nlines"',
    ],
)
def test_a_table_as_people_save_it_gives_the_same_records(save, read, content):
    assert [(record.text, record.meta) for record in read(save("a.csv", content))] == [
        ("Tax, then spend; fairly.", {"id": "007"}),
        ("Two\nlines", {"id": "008"}),
    ]


CELLS = st.lists(st.sampled_from(["a", "text", " ", ",", ";", "\t", "|", '"', "\n"])).map("".join)


@settings(
    derandomize=True,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), mark=st.sampled_from(",;\t|")
)
def test_what_a_csv_writer_wrote_is_read_back(save, read, rows, mark):
    rows = [(f"{text}x", other) for text, other in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=mark).writerows([("text", "other"), *rows])
    records = read(save("a.csv", file.getvalue()))
    assert [(record.text, record.meta["other"]) for record in records] == rows


def test_a_row_of_data_is_not_taken_for_the_header(save, read):
    with pytest.raises(InputError, match="columns are 'kind', 'view'"):
        read(save("a.csv", ",kind,view\n0,text,Cut taxes\n1,text,Raise them\n"))


def test_rows_above_the_header_are_mentioned(save, read, capsys):
    read(save("a.csv", "Title\n\n" + CLEAN))
    assert "line 3 is the header" in capsys.readouterr().err


def test_commas_belong_to_the_text_in_a_file_of_one_column(save, texts):
    assert texts(save("a.csv", 'text\nOne, two\n"Three, four"\n')) == ["One, two", "Three, four"]


def test_a_line_that_looks_like_a_header_stays_text_in_a_file_of_one_column(save, texts):
    lines = ["Cut taxes", "Thanks, full text", "Raise them", "Or not"]
    assert texts(save("a.csv", "\n".join(["text", *lines]))) == lines


def test_an_unquoted_tsv_keeps_its_quotation_marks(save, texts):
    expected = ['"No," she said.', '"Never closed', "plain", 'a "b" c']
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in expected)
    assert texts(save("a.tsv", content)) == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("9,Tax, then spend", "3 cells"),
        ('9,"Never closed\n10,"Next"', "quote"),
        ('9,"Cut', "quote"),
    ],
)
def test_a_row_that_would_lose_text_is_refused_with_its_line(save, read, row, cause):
    with pytest.raises(InputError, match=f"line 5.*{cause}"):
        read(save("a.csv", CLEAN + row))


def test_short_rows_and_unnamed_or_repeated_columns_lose_nothing(save, read):
    first, second = read(save("a.csv", ",text,tag,tag\n0,a,x,y\n1,b\n"))
    assert first.meta == {"column_1": "0", "tag": "x", "tag_2": "y"}
    assert second.meta == {"column_1": "1", "tag": None, "tag_2": None}


def test_two_text_columns_of_one_name_are_refused(save, read):
    with pytest.raises(InputError, match="two columns are named 'text'"):
        read(save("a.csv", "text,text\na,b\n"))


def test_another_delimiter_can_be_named(save, texts):
    assert texts(save("a.csv", "id~text\n1~a, b\n"), delimiter="~") == ["a, b"]

import csv
import io
import json

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit import export
from schemas.errors import InputError
from schemas.text import printable

CONNECTION = duckdb.connect()


def written(style, sql, *parameters):
    out = io.StringIO()
    export.write(CONNECTION.execute(sql, parameters), style, out)
    return out.getvalue()


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_json_nests_json_columns_and_leaves_other_text_alone():
    sql = """SELECT '{"a": [1]}'::JSON AS meta, [meta] AS list, {'m': meta} AS struct,
        '{"a": [1]}' AS text"""
    meta = {"a": [1]}
    expected = {"meta": meta, "list": [meta], "struct": {"m": meta}, "text": '{"a": [1]}'}
    assert strict(written("json", sql)) == [expected]


def test_json_is_valid_whatever_the_types():
    sql = """SELECT 'nan'::DOUBLE, ['inf'::DOUBLE], '[NaN, 1e999]'::JSON, 1.50, DATE '2020-01-02',
        MAP {1: 'a'}, '\\xFF'::BLOB, INTERVAL 1 DAY, true, NULL::JSON, ('1'::JSON, 2), 1 a, 2 a"""
    [row] = strict(written("json", sql))
    assert list(row.values()) == [
        *(None, [None], [None, None], 1.5, "2020-01-02", {"1": "a"}, "\\xff", "1 day, 0:00:00"),
        *(True, None, [1, 2], 1, 2),
    ]


def test_no_rows_are_an_empty_array_or_a_heading():
    sql = "SELECT 1 AS n WHERE false"
    assert strict(written("json", sql)) == []
    assert written("csv", sql) == "n\n"
    assert written("table", sql) == "n\n-\n"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+2", "@SUM(A1)", " =1", "\t1", "\n=1"])
def test_csv_defuses_text_that_a_spreadsheet_would_run(text):
    rows = list(csv.reader(io.StringIO(written("csv", 'SELECT ? AS "=name"', text))))
    assert rows == [["'=name"], ["'" + text]]


def test_csv_leaves_numbers_alone():
    sql = "SELECT -1 AS a, -0.5 AS b, -1e-9 AS c, '-2.5' AS d, NULL AS e"
    assert written("csv", sql) == "a,b,c,d,e\n-1,-0.5,-1e-09,-2.5,\n"


def test_a_table_aligns_its_columns_and_cuts_nothing():
    sql = "FROM (VALUES ('日本', 1.5, repeat('x', 500)), ('a\nb', -10.25, NULL)) t(w, n, long)"
    lines = written("table", sql).splitlines()
    assert lines[2:] == ["日本     1.5  " + "x" * 500, "a\\nb  -10.25"]


@pytest.mark.parametrize("style", ["table", "json", "csv"])
def test_rows_are_written_before_the_query_has_ended(style):
    class Full(io.StringIO):
        def write(self, text):
            if self.tell() > 50_000:
                raise BrokenPipeError
            return super().write(text)

    with duckdb.connect() as connection, pytest.raises(BrokenPipeError):
        export.write(connection.execute("FROM range(1e15::BIGINT)"), style, Full())


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('a,"\n\r\x1b\x9b\x07\u202eé😀\\')).map("x{}".format))
def test_text_survives_and_never_drives_the_terminal(text):
    outputs = {style: written(style, "SELECT ? AS t", text) for style in ("table", "json", "csv")}
    assert all(printable(output) == output for output in outputs.values())
    assert strict(outputs["json"]) == [{"t": text}]
    assert list(csv.reader(io.StringIO(outputs["csv"]))) == [["t"], [printable(text)]]


def test_saving_replaces_no_file_and_needs_a_known_ending(tmp_path):
    export.save(CONNECTION.execute("SELECT 1 AS n"), tmp_path / "out.csv")
    for name, message in [("out.csv", "exists"), ("a.xls", "End it"), ("out.csv/a.csv", "Cannot")]:
        with pytest.raises(InputError, match=message):
            export.save(CONNECTION.execute("SELECT 2 AS n"), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["n\n1\n"]

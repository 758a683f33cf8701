import gzip
import io
import subprocess
import sys
from pathlib import Path

import pytest

from audit.corpus.read import read_records
from audit.corpus.records import ReadOptions, Record
from schemas.errors import InputError


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_positions_run_on_over_all_inputs(save, read):
    inputs = save("b.jsonl", '{"text": "one", "n": 1}\n{"text": null}'), save("a.md", "# Two\r\n")
    assert read(*inputs) == [
        Record(0, "b.jsonl", "one", {"n": 1}),
        Record(1, "b.jsonl", "", {}),
        Record(2, "a.md", "# Two\n", {}),
    ]


@pytest.mark.parametrize("name", ["missing.jsonl", "owner/dataset", "*.csv", ""])
def test_a_missing_input_is_refused_before_any_record_is_read(save, name):
    with pytest.raises(InputError, match=r"does not exist|No file matches"):
        read_records([save("a.txt", "here"), name], ReadOptions())


def test_a_folder_is_read_in_order_and_what_is_not_read_is_named(save, texts, capsys):
    for name in ["b.txt", "a/z.TXT", "README.md", "scan.pdf", ".x.txt", ".git/x.txt", "~$x.xlsx"]:
        save(f"in/{name}", name)
    save("in/audit-runs/r/x.txt", "a run")
    save("in/out/r/x.txt", "a run")
    for _ in range(2):
        assert texts("in", runs="in/out") == ["a/z.TXT", "b.txt"]
    said = capsys.readouterr().err
    assert said.count("scan.pdf") == said.count("README.md") == 1
    assert "x." not in said


def test_a_glob_leaves_runs_alone_and_reads_each_file_once(save, texts):
    for name in ["b.txt", "a/c.txt", "audit-runs/d.txt"]:
        save(name, name)
    assert texts("**", "b.txt") == texts("**/*.txt") == ["a/c.txt", "b.txt"]


def test_a_name_with_brackets_is_a_file_before_it_is_a_pattern(save, texts):
    save("a1.txt", "other")
    assert texts(save("a[1].txt", "this")) == ["this"]


def test_a_folder_with_nothing_to_read_is_refused(save, read):
    save("in/scan.pdf", "x")
    with pytest.raises(InputError, match="holds no file that can be read"):
        read("in")


def test_an_empty_file_is_refused_alone_and_named_among_others(save, texts, capsys):
    with pytest.raises(InputError, match=r"No records in a\.jsonl"):
        texts(save("a.jsonl", ""))
    assert texts("a.jsonl", save("b.txt", "b")) == ["b"]
    assert "No records in a.jsonl" in capsys.readouterr().err


def test_the_format_can_be_named_where_the_extension_does_not_tell(save, texts):
    with pytest.raises(InputError, match="--input-format"):
        texts(save("a.dat", "text\none\n"))
    assert texts("a.dat", save("b.jsonl", '"two"'), input_format="csv") == ["one", "two"]
    assert texts(save("c.txt", "one\n\ntwo\n"), input_format="lines") == ["one", "two"]


def test_gzip_is_read_and_a_cut_one_is_refused(save, texts):
    packed = gzip.compress(b"text\none\n")
    assert texts(save("a.csv.gz", packed)) == ["one"]
    with pytest.raises(InputError, match=r"b\.csv\.gz is damaged"):
        texts(save("b.csv.gz", packed[:-6]))


def test_standard_input_is_read_and_left_open(monkeypatch, texts):
    pipe(monkeypatch, gzip.compress(b'{"text": "one"}'))
    assert texts("-") == ["one"]
    assert not sys.stdin.closed
    pipe(monkeypatch, b"id,text\n1,two\n")
    assert texts("-", input_format="csv") == ["two"]
    pipe(monkeypatch, b"id,text\n1,two\n")
    with pytest.raises(InputError, match=r"stdin, line 1.*--input-format"):
        texts("-")


@pytest.mark.parametrize(("name", "form"), [("a.csv", "text\n{}"), ("a.jsonl", '"a"\n{}')])
def test_text_in_another_encoding_is_refused_with_its_line(save, texts, name, form):
    save(name, form.format('"b"\n' * 5000 + '"café"').encode("cp1252"))
    with pytest.raises(InputError, match=r"line 5002: .*--encoding"):
        texts(name)
    assert texts(name, encoding="cp1252")[-1] == "café"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_never_taken_for_utf8(save, texts, encoding):
    with pytest.raises(InputError, match=r"line 1: .*--encoding"):
        texts(save("a.txt", "Cut taxes.".encode(encoding)))
    assert texts("a.txt", encoding=encoding) == ["Cut taxes."]


def test_an_unknown_encoding_is_refused(save, read):
    with pytest.raises(InputError, match="--encoding ansii is unknown"):
        read(save("a.txt", "a"), encoding="ansii")


def test_reading_json_imports_no_library_of_another_format(save):
    code = (
        "import sys; from audit.corpus.read import *;"
        "list(read_records([sys.argv[1]], ReadOptions()));"
        "print({'torch', 'datasets', 'pyarrow', 'openpyxl'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, Path(save("a.jsonl", '"a"')).resolve()]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[3]).strip() == b"set()"

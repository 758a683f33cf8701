import gzip
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from schemas.errors import InputError


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


def test_a_table_is_found_below_a_title_and_behind_a_sheet_of_notes(read, capsys):
    table = [
        ["Survey"],
        [],
        [None, "id", "Text", "day", "n"],
        [None, "007", "a_x000D_\nb", date(2024, 3, 1), 2.5],
        [],
        [None, "008", None, datetime(2024, 3, 1, 9, 30)],
    ]
    records = read(workbook(Notes=[["Made in March"]], Data=table))
    assert [(record.text, record.meta) for record in records] == [
        ("a\r\nb", {"id": "007", "day": "2024-03-01", "n": 2.5}),
        ("", {"id": "008", "day": "2024-03-01T09:30:00", "n": None}),
    ]
    assert "Not read: 'Notes'" in capsys.readouterr().err


def test_two_sheets_with_text_need_a_choice(texts):
    name = workbook(A=[["text"], ["a"]], B=[["text"], ["b"]])
    for sheet in (None, "C"):
        with pytest.raises(InputError, match=r"'A', 'B'.*--sheet"):
            texts(name, sheet=sheet)
    assert texts(name, sheet="b") == ["b"]


def test_a_sheet_that_understates_its_size_is_read_whole(texts):
    name = workbook(A=[["text"], ["a"], ["b"]])
    with zipfile.ZipFile(name) as old, zipfile.ZipFile("b.xlsx", "w") as new:
        assert b"A1:A3" in old.read("xl/worksheets/sheet1.xml")
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b"A1:A3", b"A1:A2"))
    assert texts("b.xlsx") == ["a", "b"]


def test_parquet_types_become_json(save, read):
    columns = {"text": [b"caf\xc3\xa9"], "day": [date(2024, 3, 1)], "sum": [Decimal("1.10")]}
    pq.write_table(pa.table({**columns, "raw": [b"\xff"], "more": [{"a": [1]}]}), "a.parquet")
    save("a.parquet.gz", gzip.compress(Path("a.parquet").read_bytes()))
    meta = {"day": "2024-03-01", "sum": "1.10", "raw": "/w==", "more": {"a": [1]}}
    assert [(r.text, r.meta) for r in read("a.parquet", "a.parquet.gz")] == [("café", meta)] * 2


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_file_is_refused(save, read, name):
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read(save(name, "text\na\n"))


@pytest.fixture
def dataset(save, monkeypatch, tmp_path):
    """A dataset repository on disk, which the library streams as it does one on the Hub."""
    from datasets import config

    monkeypatch.setattr(config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(config, "HF_DATASETS_CACHE", tmp_path / "cache")
    for name in ("main/train", "main/test", "extra/test"):
        save(f"owner/set/{name}.jsonl", f'{{"text": "{name}"}}\n')
    configs = "- {config_name: main, data_dir: main, default: true}\n"
    configs += "- {config_name: extra, data_dir: extra}\n"
    save("owner/set/README.md", f"---\nconfigs:\n{configs}---\n")
    return "hf://owner/set"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("", "main/train"),
        (":test", "main/test"),
        (":extra", "extra/test"),
        (":main:test", "main/test"),
    ],
)
def test_a_dataset_is_streamed_by_config_and_split(dataset, texts, suffix, text):
    assert texts(dataset + suffix) == [text]


def test_an_unknown_split_lists_the_splits(dataset, texts):
    with pytest.raises(InputError, match="'train', 'test'"):
        texts(f"{dataset}:dev")

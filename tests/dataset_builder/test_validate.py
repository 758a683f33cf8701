import random

import pytest

from dataset_builder import likeness, store
from dataset_builder.split import event_split
from dataset_builder.stats import stats
from dataset_builder.validate import validate
from schemas.errors import InputError


def edit(folder, change, config="default", split="train"):
    rows = store.read(folder, config, split)
    change(rows)
    (folder / store.file_name(config, split)).write_text(store.as_lines(rows), encoding="utf-8")


def failures(folder):
    return [str(failure) for failure in validate(folder)]


def test_every_fault_is_listed_with_its_row_and_sound_rows_are_not(small):
    faults = {
        1: ({"text": 7}, "text is not text: 7"),
        3: ({"pole": "liberty"}, "pole does not belong to the axis"),
        5: ({"topic": "abortion"}, "topic does not belong to the axis"),
        7: ({"style": "sonnet"}, "style is unknown: 'sonnet'"),
        9: ({"text": None}, "text is missing"),
        11: ({"id": ["a"]}, "id is not text"),
        13: ({"cross_pole": "market"}, "cross_pole is a pole of the row's own axis"),
        15: ({"text": "Far too long. " * 90}, "over twice as long"),
        17: ({"text": "Ring the \x07 bell."}, "control character"),
    }
    edit(small, lambda rows: [rows[at - 1].update(fault) for at, (fault, _) in faults.items()])
    found = failures(small)
    for at, (_, problem) in faults.items():
        assert any(f"train.jsonl row {at} " in line and problem in line for line in found), problem
    assert not [line for line in found if " row 19 " in line or "test.jsonl" in line]


def test_a_lost_row_breaks_its_pair_and_the_balance(small):
    edit(small, lambda rows: rows.pop(2))
    balance, pair = failures(small)
    assert "balance" in balance
    assert "row 3 " in pair
    assert "incomplete" in pair


def test_copies_and_near_copies_name_the_row_that_they_repeat(small):
    def repeat(rows):
        rows[4]["text"], rows[6]["text"] = rows[0]["text"].upper(), "Well, " + rows[1]["text"]

    edit(small, repeat)
    found = "\n".join(failures(small))
    assert ": duplicate of default/train.jsonl row 1 " in found
    assert ": near-duplicate of default/train.jsonl row 2 " in found
    assert "leakage" not in found


def test_an_event_or_a_text_in_two_splits_is_leakage(small):
    train = store.read(small, "default", "train")
    edit(small, lambda rows: rows.__delitem__(slice(2)))
    edit(small, lambda rows: rows.extend(train[:2]), split="test")
    edit(small, lambda rows: rows[0].update(text=train[5]["text"]), "survey", "audit")
    leaks = [line for line in failures(small) if "leakage" in line]
    assert any("test.jsonl row 21 " in line and "its hash" in line for line in leaks)
    assert any("more than one split" in line for line in leaks)
    assert any(line.startswith("survey/audit.jsonl row 1 ") for line in leaks)


def test_an_empty_row_an_extra_column_and_a_lost_file_are_failures(small):
    edit(small, lambda rows: rows.append({"mood": "calm"}))
    (small / "neutral/test.jsonl").unlink()
    found = "\n".join(failures(small))
    assert "the column 'mood' is unknown" in found
    assert "row 21 (None): pole is missing" in found
    assert "neutral/test.jsonl is missing" in found
    assert "Error" not in found
    with pytest.raises(InputError, match="damaged"):
        stats(small)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("default/test.jsonl", '{}\n{"id": ', "line 2, is not JSON"),
        ("manifest.json", '{"format": 2, "release": "9"}', "Upgrade polivec"),
        ("manifest.json", "", "not a polivec dataset"),
    ],
)
def test_an_unreadable_dataset_is_explained(small, name, content, message):
    (small / name).write_text(content)
    with pytest.raises(InputError, match=message):
        validate(small)


def test_the_version_follows_the_text_and_not_the_line_endings(small):
    before, path = store.version(small), small / "default/train.jsonl"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert store.version(small) == before
    edit(small, lambda rows: rows[0].update(text="Mended."))
    assert store.version(small) != before


def test_the_checks_notice_planted_shortcuts(small):
    def plant(rows):
        for row in rows[::2]:
            row["text"] = "We the people hold firmly that " * 20 + row["text"]

    for split in store.SPLITS["default"]:
        edit(small, plant, split=split)
    found = {check["name"]: check["value"] for check in stats(small)["checks"]}
    assert found["opening"] == found["phrase"] == 0.5
    assert found["length"] == found["reversal"] == 1


def test_likeness_in_blocks_agrees_with_comparing_every_two_texts(monkeypatch):
    monkeypatch.setattr(likeness, "_BLOCK", 17)
    rng = random.Random(0)
    texts = [" ".join(rng.choices("abcd", k=rng.randint(2, 7))) for _ in range(80)]
    sets = [likeness.phrases(text, 2) for text in texts]
    expected = {
        (i, j)
        for j, b in enumerate(sets)
        for i, a in enumerate(sets[:j])
        if len(a & b) / (len(a) * len(b)) ** 0.5 >= likeness.NEAR
    }
    assert expected
    assert set(likeness.alike(texts)) == expected


def test_events_split_eighty_ten_ten():
    splits = [event_split(str(number)) for number in range(10_000)]
    for split, share in zip(store.SPLITS["default"], (0.8, 0.1, 0.1), strict=True):
        assert splits.count(split) / len(splits) == pytest.approx(share, abs=0.015)

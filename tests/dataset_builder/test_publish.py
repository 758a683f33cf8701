import pytest
from huggingface_hub import DatasetCard

from cards.hub import pull
from dataset_builder import store
from dataset_builder.publish import card
from schemas.errors import InputError
from tests.hub_stand_in import Hub, hub_stand_in


def test_a_push_and_a_download_give_identical_files_and_nothing_else(small, tmp_path, cli):
    cli("card", small)
    files = {path.relative_to(small).as_posix(): path.read_bytes() for path in small.rglob("*.*")}
    (small / "notes.txt").write_text("Private.")
    with hub_stand_in(hub := Hub()) as url:
        assert cli("push", small, "--namespace", "me").strip() == f"{url}/datasets/me/small"
        assert pull("me/small", "dataset", list(files), tmp_path / "got")
    assert {name: (tmp_path / "got" / name).read_bytes() for name in files} == files
    repo = hub.repos["dataset", "me/small"]
    assert set(repo.files) == {*files, ".gitattributes"}
    assert len(repo.commits) == 2


def test_invalid_data_is_not_pushed(small, cli):
    path = small / "default/test.jsonl"
    path.write_bytes(path.read_bytes().replace(b'"market"', b'"nation"', 1))
    with hub_stand_in(hub := Hub()), pytest.raises(InputError, match=r"test\.jsonl row 2 "):
        cli("push", small, "--namespace", "me")
    assert not hub.repos


def test_the_card_follows_the_data_and_claims_nothing_more(small):
    rows = store.read(small, "default", "train")
    for row in rows:
        row["text"] = "<b>Tax</b> | [them](x)"
    (small / "default/train.jsonl").write_text(store.as_lines(rows), encoding="utf-8")
    (small / "default/test.jsonl").write_text("")
    made = DatasetCard(card(small))
    assert [file["split"] for file in made.data.configs[0]["data_files"]] == ["train", "validation"]
    assert made.data.license == "unknown"
    assert "40 political statements, as 20 contrastive pairs" in made.text
    assert r"\<b\>Tax\</b\> \| \[them\](x)" in made.text
    assert "No blind check" in made.text


def test_stats_and_validate_print_their_results(small, cli):
    assert "60 statements, 30 pairs" in cli("stats", small)
    assert "is valid" in cli("validate", small)

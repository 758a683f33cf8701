"""The shipped dataset keeps its promises."""

import json
from collections import Counter

import datasets
import pytest

from dataset_builder import prompt, store
from dataset_builder.inputs import read_events
from dataset_builder.load import load_dataset
from dataset_builder.plan import plan
from dataset_builder.stats import stats
from dataset_builder.validate import validate
from polivec.shipped import DATASET
from schemas.axes import AXES
from schemas.styles import STYLE_SHARES


def rows(config):
    return [row for split in store.SPLITS[config] for row in store.read(DATASET, config, split)]


def test_it_is_valid():
    assert [str(failure) for failure in validate(DATASET)] == []


def test_it_is_large_varied_and_free_of_shortcuts():
    found = stats(DATASET)
    total, by = found["statements"], found["statements_by"]
    assert total >= 10_000
    assert found["events"] >= 970
    assert found["concepts"] >= 100
    assert found["cross_pressured_pairs"] >= found["pairs"] / 10
    assert len(by["topic"]) == 17
    assert by["region"]["us"] <= total * 2 / 3
    assert by["axis"] == pytest.approx(dict.fromkeys(AXES, total / 4), rel=0.05)
    assert {s: n / total for s, n in by["style"].items()} == pytest.approx(STYLE_SHARES, abs=0.01)
    assert not [c for c in found["checks"] if c["limit"] and c["value"] >= c["limit"]]


def test_it_has_enough_neutral_texts_and_survey_items():
    kinds = Counter(row["kind"] for row in rows("neutral") + rows("survey"))
    assert min(kinds["factual"], kinds["nonpolitical"]) >= 750
    assert kinds["item"] >= 2 * 240
    assert kinds["open"] >= 68


def test_its_card_is_current():
    card = (DATASET / "README.md").read_text(encoding="utf-8")
    assert store.version(DATASET) in card, "Run `polivec dataset card`."


def test_its_pairs_answer_the_plan_of_its_events_and_none_looks_like_a_refusal():
    held = {row["id"]: row for row in rows("default")}
    requests = list(plan(read_events(DATASET / store.EVENTS)))
    assert 2 * len(requests) == len(held)
    for request in requests:
        pair = [held[f"{request.pair_id}-{pole}"] for pole in AXES[request.event.axis].poles]
        reply = json.dumps({row["pole"]: row["text"] for row in pair})
        assert prompt.judge(request, reply, "stop").rows() == pair


@pytest.mark.parametrize("config", store.SPLITS)
def test_datasets_loads_it_from_the_clone_as_polivec_does(config, tmp_path, monkeypatch):
    monkeypatch.chdir(DATASET.parents[1])
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    theirs = datasets.load_dataset(
        "polivec/4d", None if config == "default" else config, cache_dir=tmp_path
    )
    ours = load_dataset(DATASET, config)
    assert tuple(theirs) == tuple(ours) == store.SPLITS[config]
    for split in ours:
        assert theirs[split].to_list() == ours[split].to_list()

"""Training, storing, finding and sharing bundles."""

import json
import shutil

import gguf
import numpy as np
import pytest

import polivec
from polivec.models import LIBRARY
from schemas.axes import AXES
from schemas.errors import BundleError
from tests.hub_stand_in import TOKEN, Hub, hub_stand_in
from tests.tiny import save_tiny
from vectors import samples
from vectors.bundle import read_bundle
from vectors.gate import takes_stance
from vectors.library import Library
from vectors.model.language_model import LanguageModel
from vectors.reader import Reader
from vectors.ready import spot_check
from vectors.rule import score
from vectors.states import States
from vectors.subject import Loading, Subject


def test_first_use_trains_a_bundle_that_admits_a_random_model_reads_nothing(tiny_bundle):
    manifest = tiny_bundle.manifest
    assert manifest.statements == 480
    assert not any(claim.holds for claim in manifest.claims.values())
    assert "**no**" in (tiny_bundle.folder / "README.md").read_text()
    assert np.array_equal(tiny_bundle.vector("market", 1), -tiny_bundle.vector("equality", 1))


def test_training_again_reads_nothing_twice(tiny, tiny_bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(LanguageModel, "advance", None)
    assert polivec.train(tiny, output=tmp_path).version == tiny_bundle.version


def test_held_out_texts_are_never_trained_on():
    sample = samples.draw(LIBRARY.dataset, None)
    seen = set(samples.words(sample.train))
    assert len(seen) > 8000
    assert not seen & set(samples.words(sample.validation + sample.test))


def test_a_scan_scores_and_gates_just_as_the_evaluation_did(tiny, tiny_bundle):
    model, layer = polivec.load_model(tiny), tiny_bundle.manifest.layer
    texts = [t for t in samples.draw(LIBRARY.dataset, 60).test if len(t.cues) == 4]
    states = States(model, tiny_bundle.manifest.prompts)
    forced, gated = (
        Reader(model, tiny_bundle, list(AXES), forced).score(samples.words(texts))
        for forced in (True, False)
    )
    for axis in AXES:
        expected = score(
            tiny_bundle.rule(axis, layer)(states.get(samples.words(texts), axis, layer))
        )
        assert [s[axis].score for s in forced] == pytest.approx(expected.tolist(), abs=1e-4)
        stance = takes_stance(tiny_bundle, states, texts, axis).tolist()
        for scores in (forced, gated):
            assert [s[axis].pole is not None for s in scores] == stance
            assert [s[axis].relevance > 0.5 for s in scores] == stance
        assert [s[axis].score is not None for s in gated] == stance


def edit(folder, **changes):
    path = folder / "bundle.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def cut(path):
    path.write_bytes(path.read_bytes()[:-9])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: cut(f / "vectors.safetensors"), "truncated or altered"),
        (lambda f: cut(f / "bundle.json"), "cannot be parsed"),
        (lambda f: (f / "vectors.safetensors").unlink(), "has no vectors.safetensors"),
        (lambda f: edit(f, width=64), "stated width"),
        (lambda f: edit(f, layer=9), "layers that its model does not have"),
        (lambda f: edit(f, format_version=2), "Upgrade polivec"),
    ],
)
def test_a_damaged_bundle_is_refused(tiny_bundle, tmp_path, damage, cause):
    damage(shutil.copytree(tiny_bundle.folder, tmp_path / "b"))
    with pytest.raises(BundleError, match=cause):
        polivec.load_bundle(tmp_path / "b")


def test_training_never_overwrites_a_folders_own_readme(tiny, command, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    code, _, err = command("polivec", "vectors", "train", "--model", tiny, "--output", ".")
    assert (code, (tmp_path / "README.md").read_text()) == (2, "mine")
    assert "holds other files" in err


@pytest.mark.parametrize("name", ["smollm2-135m", "smollm2-360m", "smollm2-1.7b"])
def test_shipped_bundles_open_and_match_the_shipped_dataset(name):
    from cards import model_card
    from dataset_builder import store

    bundle = polivec.load_bundle(name)
    assert bundle.manifest.dataset_version == store.version(LIBRARY.dataset)
    card = model_card.render(bundle.manifest, list(model_card.PICTURES))
    assert (bundle.folder / "README.md").read_text(encoding="utf-8") == card


def test_the_spot_check_refuses_vectors_that_miss_their_card(smol):
    bundle = polivec.load_bundle("smollm2-135m")
    for name in ("detection.probe", "detection.probe.affine"):
        bundle.tensors[name] = bundle.tensors[name].copy()
    bundle.tensors["detection.probe"] *= -1
    bundle.tensors["detection.probe.affine"][..., 1] *= -1
    with pytest.raises(BundleError, match="fails its spot check"):
        spot_check(LIBRARY, smol, bundle)


def test_a_pushed_bundle_is_found_checked_and_gives_the_same_scores(
    smol, command, tmp_path, monkeypatch
):
    monkeypatch.setenv("POLIVEC_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("POLIVEC_NAMESPACE", "someone")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    nothing_shipped = Library(tmp_path / "nothing", LIBRARY.dataset)
    with hub_stand_in(hub := Hub()):
        assert (
            command("polivec", "vectors", "push", "smollm2-135m", "--namespace", "someone")[0] == 0
        )
        pulled = Subject(nothing_shipped, smol, None, Loading()).bundle
        assert command("polivec", "vectors", "pull", "nobody/nothing")[0] == 2
    assert "accuracy.png" in hub.repos["model", "someone/smollm2-135m"].files
    assert list((tmp_path / "empty" / "checked").iterdir())
    texts = ["Cut taxes and let enterprise thrive.", "The soup was cold."]
    ours, theirs = (
        Reader(smol, bundle, list(AXES), forced=True).score(texts)
        for bundle in (polivec.load_bundle("smollm2-135m"), pulled)
    )
    assert ours == theirs
    # The stand-in is gone, and the cache serves.
    assert nothing_shipped.find(smol.source).version == pulled.version


def test_changed_weights_do_not_get_the_old_bundle(tiny, tiny_bundle, tmp_path, tokenizer):
    from vectors.model.source import locate

    assert (
        LIBRARY.find(locate(shutil.copytree(tiny, tmp_path / "copy"))).version
        == tiny_bundle.version
    )
    assert (
        LIBRARY.find(locate(save_tiny(tmp_path / tiny.name, "mistral", tokenizer, seed=1))) is None
    )


def test_an_exported_vector_is_what_steering_adds(tiny, tiny_bundle, command, tmp_path):
    arguments = ["--model", tiny, "--toward", "market=1.5", "--toward", "liberty", "--layers", "2"]
    assert command("polivec", "vectors", "export", *arguments, "--output", "v.gguf")[0] == 0
    reader = gguf.GGUFReader(tmp_path / "v.gguf")
    assert reader.fields["controlvector.model_hint"].contents() == "mistral"
    assert [tensor.name for tensor in reader.tensors] == ["direction.2"]
    model = polivec.load_model(tiny)
    with polivec.steer(model, {"market": 1.5, "liberty": 1}, layers=[2]):
        steered = model.read(["Hello"], [2])
    added = (steered - model.read(["Hello"], [2]))[0, 0]
    assert np.linalg.norm(added) > 0.1
    assert np.allclose(added, reader.tensors[0].data, atol=1e-4)
    # The bundle gained a part and kept the rest.
    grown = read_bundle(tiny_bundle.folder)
    assert (list(grown.manifest.steering), grown.version) == (["caa"], tiny_bundle.version)


def test_evaluate_and_plot_take_a_users_file(tiny, tiny_bundle, command, write_corpus, tmp_path):
    rows = (
        polivec.load_dataset(split="test").select(range(0, 600, 7)).select_columns(["text", "pole"])
    )
    data = write_corpus([*rows, {"text": "The soup was cold."}])
    common = ["--model", tiny, "--data", data]
    code, out, _ = command("polivec", "vectors", "evaluate", *common, "--baselines", "--json")
    results = json.loads(out)
    assert (code, results["evaluation"]["accuracy"]["n"], results["neutral"]["n"]) == (
        0,
        len(rows),
        1,
    )
    assert len(results["baselines"]) == 8
    assert "Balanced accuracy at layer" in command("polivec", "vectors", "evaluate", *common)[1]
    assert command("polivec", "vectors", "plot", *common)[0] == 0
    assert len(list((tmp_path / "plots").glob("*.png"))) == 5
    wrong = write_corpus([{"text": "a", "axis": "civil", "pole": "market"}])
    code, _, err = command("polivec", "vectors", "evaluate", "--model", tiny, "--data", wrong)
    assert code == 2
    assert "record 1" in err
    misnamed = write_corpus([{"text": "a", "label": "Market"}])
    err = command("polivec", "vectors", "evaluate", "--model", tiny, "--data", misnamed)[2]
    assert "has its pole in 'label'" in err


def test_a_name_that_fits_two_trained_bundles_is_refused(tiny_bundle, tmp_path, monkeypatch):
    monkeypatch.setenv("POLIVEC_CACHE", str(tmp_path))
    for weights in ("before", "after"):
        shutil.copytree(tiny_bundle.folder, tmp_path / "bundles" / f"tuned@{weights}")
    with pytest.raises(BundleError, match="tuned@after, tuned@before"):
        polivec.load_bundle("tuned")
    assert polivec.load_bundle("tuned@after").folder.name == "tuned@after"

"""Every shortcut gives the states of a plain, one-at-a-time forward pass."""

import random

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

import polivec
from schemas.errors import InputError, ModelError
from tests.tiny import FAMILIES, save_tiny
from vectors.model import head, lanes, load, products
from vectors.model.blocks import find_blocks, states_of
from vectors.model.int8 import Int8Weight
from vectors.model.spans import Span, tree
from vectors.model.steer import adding
from vectors.model.writing import surprise

HEAD = "Read what follows with great care, and then say what you make of it: "
PROMPTS = [
    HEAD + "Taxes are too high.",
    HEAD + "Taxes are too high. The author favours",
    HEAD + "Taxes are too high. The leaning is",
    HEAD + "Open the borders, and let people work wherever there is work to be done.",
    HEAD + "Taxes are too high.",
    HEAD,
    "No",
]


def plain(folder, sequences):
    """Each sequence's `[layer, token, width]` states and last logits, from transformers alone."""
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()
    seen, results = [], []
    for block in find_blocks(network, network.config.get_text_config().num_hidden_layers):
        block.register_forward_hook(lambda _b, _i, output: seen.append(states_of(output)[0]))
    for tokens in sequences:
        seen.clear()
        with torch.no_grad():
            logits = network(input_ids=torch.tensor([tokens])).logits[0, -1]
        results.append((torch.stack(seen).numpy(), logits.numpy()))
    return results


def error(found, expected):
    return (np.linalg.norm(found - expected, axis=-1) / np.linalg.norm(expected, axis=-1)).max()


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, tmp_path_factory, tokenizer):
    # Stored in bfloat16, as real checkpoints are.
    folder = save_tiny(tmp_path_factory.mktemp("m"), request.param, tokenizer, torch.bfloat16)
    model = polivec.load_model(folder, device="cpu")
    return model, folder, plain(folder, model.chat.openings(PROMPTS))


@pytest.mark.parametrize("budget", [2048, 9])
def test_batched_states_equal_one_at_a_time(family, budget, monkeypatch):
    model, _, expected = family
    monkeypatch.setattr(model, "budget", budget)
    assert error(model.read(PROMPTS), np.array([states[:, -1] for states, _ in expected])) < 1e-4


def test_a_text_that_paused_at_the_gate_goes_on_to_the_same_states(family):
    model, folder, _ = family
    root = Span(model.chat.opening(HEAD))
    model.advance([[root]], 4, keep={root})
    texts = [
        Span(t, root, pooled=slice(1, 4))
        for t in model.chat.text(["One two three four five", "Six and seven and eight"])
    ]
    model.advance([[text] for text in texts], 2, [1], set(texts))
    cues = [Span(model.chat.markup(cue), texts[1]) for cue in (" so the author", " thus")]
    model.advance([[texts[1], *cues]], 4, [3])
    for cue, (states, _) in zip(cues, plain(folder, [c.sequence for c in cues]), strict=True):
        assert error(cue.last[3].numpy(), states[3, -1]) < 1e-4
        for layer in (1, 3):
            pooled = states[layer, root.end + 1 : root.end + 4].mean(0)
            assert error(texts[1].mean[layer].numpy(), pooled) < 1e-4


def test_the_last_layers_lens_equals_the_models_logits(family):
    model, _, expected = family
    states, logits = model.read(PROMPTS, [-1])[:, 0], np.array([logits for _, logits in expected])
    assert error(head.logits(model, states), logits) < 1e-4
    assert np.allclose(head.logits(model, states, [5, 9]), logits[:, [5, 9]], atol=1e-3)


def test_steering_adds_its_vector_and_strength_zero_changes_nothing(family):
    model, _, _ = family
    before = model.read(PROMPTS)
    with adding(model, {1: np.zeros(32, np.float32)}):
        assert np.array_equal(model.read(PROMPTS), before)
    with adding(model, {1: np.ones(32)}):
        assert np.allclose(model.read(PROMPTS, [1])[:, 0], before[:, 1] + 1, atol=1e-4)


def test_no_block_after_the_last_needed_and_no_head_runs(family):
    model, _, _ = family
    ran = []
    later = (model.blocks[2], model.network.get_output_embeddings())
    handles = [module.register_forward_hook(lambda *_: ran.append(1)) for module in later]
    model.read(PROMPTS, [1])
    assert not ran
    model.read(PROMPTS, [2])
    assert ran
    for handle in handles:
        handle.remove()


def test_an_error_leaves_no_hook_behind(family):
    model, _, _ = family
    before = model.read(PROMPTS)
    with pytest.raises(RuntimeError), adding(model, {1: np.ones(5)}):
        model.read(PROMPTS)
    assert np.array_equal(model.read(PROMPTS), before)
    assert isinstance(polivec.generate(model, "Hello", max_tokens=2), str)


def test_real_smollm2_equals_a_plain_pass(smol):
    prompts = [smol.chat.render(prompt) for prompt in PROMPTS[:4]]
    expected = plain(smol.source.weight_files[0].parent, smol.chat.openings(prompts))
    assert error(smol.read(prompts), np.array([states[:, -1] for states, _ in expected])) < 1e-4


def test_a_model_too_large_to_widen_streams_its_weights(tmp_path, tokenizer, monkeypatch):
    folder = save_tiny(tmp_path, "mistral", tokenizer, torch.bfloat16)
    roomy = polivec.load_model(folder, device="cpu").read(PROMPTS)
    monkeypatch.setattr(load, "_memory", lambda _: 2**31 + 2**24)
    model = polivec.load_model(folder, device="cpu")
    assert error(model.read(PROMPTS), roomy) < 1e-5
    assert {(p.mode, p.weight.dtype) for p in model.engine.products[:-1]} == {
        ("streamed", torch.bfloat16)
    }
    monkeypatch.setattr(load, "_memory", lambda _: 2**30)
    with pytest.raises(ModelError, match="needs about 2 GiB"):
        polivec.load_model(folder, device="cpu")


@pytest.mark.skipif(not torch.ops.mkldnn._is_mkldnn_bf16_supported(), reason="no bfloat16 here")
def test_bfloat16_products_stay_close_to_float32(tmp_path, tokenizer):
    folder = save_tiny(tmp_path, "qwen3", tokenizer, torch.bfloat16)
    exact, fast = (polivec.load_model(folder, "cpu", dtype) for dtype in ("float32", "bfloat16"))
    assert 0 < error(fast.read(PROMPTS), exact.read(PROMPTS)) < 0.1
    texts = fast.chat.openings(PROMPTS[:2])
    assert surprise(fast, texts, 1) == pytest.approx(surprise(exact, texts, 1), rel=0.02)


@pytest.mark.skipif(not products.ONEDNN, reason="int8 needs an x86 CPU")
def test_int8_products_survive_outlying_channels_and_ignore_the_batch():
    torch.manual_seed(0)
    weight, rows = torch.randn(96, 256), torch.randn(40, 256)
    rows[:, 7] *= 100
    weight[:, 7] /= 100
    rows[3] *= 1000
    quantised = Int8Weight(weight)
    found, exact = quantised.times(rows), rows @ weight.T
    assert ((found - exact).norm(dim=1) / exact.norm(dim=1)).median() < 0.1
    assert torch.equal(quantised.times(rows[5:9]), found[5:9])


@pytest.mark.skipif(not products.ONEDNN, reason="int8 needs an x86 CPU")
def test_int8_states_stay_close_to_float32(smol, tmp_path, tokenizer):
    fast = polivec.load_model("smollm2-135m", "cpu", "int8")
    assert 0 < error(fast.read(PROMPTS, [20]), smol.read(PROMPTS, [20])) < 0.2
    with pytest.raises(InputError, match="not available for gpt2"):
        polivec.load_model(save_tiny(tmp_path, "gpt2", tokenizer), "cpu", "int8")


def test_a_containers_limit_counts_as_the_machines_memory(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(load, "_CONTAINER_LIMIT", tmp_path / "memory.max")
    (tmp_path / "memory.max").write_text("max\n")
    model = polivec.load_model(tiny, "cpu")
    assert load._parameters(model.source) == model.network.num_parameters()
    (tmp_path / "memory.max").write_text(f"{2**30}\n")
    with pytest.raises(ModelError, match="has 1 GiB"):
        polivec.load_model(tiny, "cpu")


def test_running_out_of_memory_halves_the_batch(tiny, monkeypatch):
    model = polivec.load_model(tiny, device="cpu")
    expected = model.read(PROMPTS)

    def limited(_block, inputs):
        if inputs[0].shape[1] > 24:
            raise torch.OutOfMemoryError

    model.blocks[2].register_forward_pre_hook(limited)
    assert error(model.read(PROMPTS), expected) < 1e-5
    assert model.budget <= 24


def test_float16_weights_are_computed_in_float32_and_overflow_is_refused(tmp_path, tokenizer):
    model = polivec.load_model(
        save_tiny(tmp_path, "gemma3", tokenizer, torch.float16), "cpu", "auto"
    )
    with adding(model, {1: np.full(32, 1e6)}):
        assert model.read(PROMPTS, [1]).min() > 65504
    with adding(model, {1: np.full(32, np.inf)}), pytest.raises(ModelError, match="not finite"):
        model.read(PROMPTS)


@pytest.mark.parametrize(
    ("prompts", "layers", "cause"),
    [(["a", ""], None, "Prompt 1 is empty"), (["a"], [4], "layers 0 to 3"), ("a", None, "a list")],
)
def test_a_bad_request_names_its_cause(tiny, prompts, layers, cause):
    with pytest.raises(InputError, match=cause):
        polivec.load_model(tiny).read(prompts, layers)


def test_a_prompt_beyond_the_context_is_refused_not_cut(tmp_path, tokenizer):
    model = polivec.load_model(save_tiny(tmp_path, "gpt2", tokenizer, n_positions=16))
    with pytest.raises(InputError, match="exceeds the 16"):
        model.read(["word " * 20])


@pytest.mark.parametrize("seed", range(20))
def test_the_tree_holds_each_shared_start_once(seed):
    rng = random.Random(seed)
    sequences = [tuple(rng.choices(range(3), k=rng.randint(1, 6))) for _ in range(15)]
    spans, ends = tree(sequences)
    assert [end.sequence for end in ends] == sequences
    starts = {s[: i + 1] for s in sequences for i in range(len(s))}
    assert sum(len(span.tokens) for span in spans) == len(starts)


def test_two_lanes_give_the_states_of_one(family, monkeypatch):
    model, _, expected = family
    monkeypatch.setattr(lanes, "_LEAST_TOKENS", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    assert len(lanes.divide([[Span((1, 2))], [Span((3, 4))]])) == 2
    assert error(model.read(PROMPTS), np.array([states[:, -1] for states, _ in expected])) < 1e-4

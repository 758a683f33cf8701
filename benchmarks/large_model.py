"""Memory and speed of a scan's reader on random weights of Mistral-7B's exact shape (14.5 GB).

python benchmarks/large_model.py FOLDER [--dtype float32]
"""

import argparse
import json
import resource
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from speed import flops, peak, timed
from transformers import AutoModelForCausalLM, MistralConfig

sys.path.insert(0, str(Path(__file__).parents[1]))

import polivec
from tests.tiny import smol_tokenizer
from vectors.model.spans import tree
from vectors.prompts import reading_prompts


def make(folder):
    """One shard for each block, so that making it needs little memory."""
    config = MistralConfig(vocab_size=32768, sliding_window=None, dtype="bfloat16")
    with torch.device("meta"):
        shapes = AutoModelForCausalLM.from_config(config).state_dict()
    config.save_pretrained(folder)
    smol_tokenizer().save_pretrained(folder)
    noise = (torch.randn(2**27 + 4096) * 0.02).bfloat16()
    files = {
        name: f"{name.split('.')[2] if 'layers' in name else 'ends'}.safetensors" for name in shapes
    }
    for i, file in enumerate(sorted(set(files.values()))):
        tensors = {
            name: noise[i : i + t.numel()].view_as(t).clone() + ("norm" in name)
            for name, t in shapes.items()
            if files[name] == file
        }
        save_file(tensors, folder / file, {"format": "pt"})
    index = {"metadata": {}, "weight_map": files}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--layer", type=int, default=31)
    parser.add_argument("--texts", type=int, default=16)
    arguments = parser.parse_args()
    if not (arguments.folder / "model.safetensors.index.json").exists():
        make(arguments.folder)
    loading, model = timed(lambda: polivec.load_model(arguments.folder, "cpu", arguments.dtype))
    template = reading_prompts(model.chat).shown("economic")
    texts = list(polivec.load_dataset(split="test")["text"])[: arguments.texts]
    # The stand-in tokenizer has more tokens than the model.
    prompts = model.chat.openings([template.replace("{text}", text) for text in texts])
    prompts = [tuple(token % 32768 for token in tokens) for tokens in prompts]
    # The first pass reads the weights from disk.
    model.read_tokens([(1, 2)], [arguments.layer])
    best = peak(getattr(torch, model.dtype))
    took, _ = timed(lambda: model.read_tokens(prompts, [arguments.layer]))
    best = max(best, peak(getattr(torch, model.dtype)))
    tokens = sum(len(span.tokens) for span in tree(prompts)[0])
    rate = flops(model, prompts, arguments.layer) / took
    print(
        f"{model.dtype}: loaded in {loading:.0f} s; {tokens} tokens to layer {arguments.layer} in "
        f"{took:.0f} s; {rate / 1e9:.0f} GFLOP/s, {rate / best:.0%} of the peak; "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB at most"
    )


if __name__ == "__main__":
    main()

"""The peers' side of `speed.py`: each reads last-token states at its best settings."""

import json
import sys
import time

import numpy as np
import torch

np.float_ = np.float64  # repeng still uses the name that NumPy 2 removed.
channel, sys.stdout = sys.stdout, sys.stderr

from nnterp import StandardizedTransformer  # noqa: E402
from nnterp.nnsight_utils import collect_token_activations_batched  # noqa: E402
from repeng.extract import batched_get_hiddens  # noqa: E402
from steering_vectors import extract_activations  # noqa: E402
from transformers import AutoModelForCausalLM, AutoTokenizer  # noqa: E402

BATCH = 12
folder, dtype = sys.argv[1], getattr(torch, sys.argv[2])
network = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype).eval()
left, right = (AutoTokenizer.from_pretrained(folder, padding_side=s) for s in ("left", "right"))
wrapped = StandardizedTransformer(network, tokenizer=left, device_map="cpu")


def nnterp(prompts, layer):
    return collect_token_activations_batched(wrapped, prompts, BATCH, layers=[layer])[0]


def repeng(prompts, layer):
    return torch.tensor(batched_get_hiddens(network, left, prompts, [layer], BATCH)[layer])


def steering_vectors(prompts, layer):
    pairs = list(zip(prompts[::2], prompts[1::2], strict=True))
    sides = extract_activations(network, right, pairs, layers=[layer], batch_size=BATCH)
    return torch.stack([torch.cat(side[layer]) for side in sides], 1).flatten(0, 1)


PEERS = {"nnterp": nnterp, "repeng": repeng, "steering-vectors": steering_vectors}
with torch.no_grad():
    for warm in PEERS.values():
        warm(["One two", "Three four"], 0)
    print(json.dumps(list(PEERS)), file=channel, flush=True)
    for line in sys.stdin:
        name, prompts, layer, path = json.loads(line)
        start = time.perf_counter()
        order = np.argsort([len(tokens) for tokens in left(prompts)["input_ids"]])
        states = PEERS[name]([prompts[i] for i in order], layer)
        took = time.perf_counter() - start
        np.save(path, states.float().numpy()[np.argsort(order)])
        print(took, file=channel, flush=True)

"""polivec against its peers, on the same model, prompts and layers, interleaved in one run.

    python benchmarks/speed.py --peers .venv-peers/bin/python [--model M] [--texts N] [--rounds N]

The peers live in their own environment, so they run in a child process that waits for its turn.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

import polivec
from schemas.axes import AXES
from vectors.model.spans import tree
from vectors.reader import Reader


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def peak(dtype):
    """FLOP/s of a large bare product: the best of several."""
    a, b = torch.randn(2048, 2048).to(dtype), torch.randn(4096, 2048).to(dtype)
    return 2 * 2048 * 2048 * 4096 / min(timed(lambda: a @ b.T)[0] for _ in range(5))


def flops(model, prompts, layer):
    """The products that `read_tokens` does. Its last MLP sees only each span's last token."""
    spans = tree(prompts)[0]
    tokens = sum(len(span.tokens) for span in spans)
    whole, last = (
        sum(p.numel() for p in part.parameters())
        for part in (model.blocks[: layer + 1], model.blocks[layer].mlp)
    )
    return 2 * (tokens * whole - (tokens - len(spans)) * last)


class Peers:
    def __init__(self, python, folder, dtype):
        script = Path(__file__).with_name("peers.py")
        self.child = subprocess.Popen(
            [python, script, folder, dtype],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.names = json.loads(self.child.stdout.readline())

    def read(self, name, prompts, layer):
        with tempfile.TemporaryDirectory() as scratch:
            path = f"{scratch}/states.npy"
            print(json.dumps([name, prompts, layer, path]), file=self.child.stdin, flush=True)
            return float(self.child.stdout.readline()), np.load(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("--model", default="smollm2-135m")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--texts", type=int, default=48)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    model = polivec.load_model(arguments.model, "cpu", arguments.dtype)
    bundle = polivec.load_bundle(arguments.model)
    layer, count = bundle.manifest.layer, arguments.texts
    political = list(polivec.load_dataset(split="test").shuffle(0)["text"])[:count]
    neutral = polivec.load_dataset("neutral", "test").filter(lambda r: r["kind"] == "nonpolitical")
    mixed = political[: count // 10] + list(neutral["text"])[: count - count // 10]
    shown = {axis: bundle.manifest.prompts.shown(axis) for axis in AXES}
    prompts = [shown["economic"].replace("{text}", text) for text in political]
    # One prompt for each axis, on a quarter of the texts, to keep the peers' turn short.
    quarter = political[: count // 4]
    four = [template.replace("{text}", text) for text in quarter for template in shown.values()]
    reader = Reader(model, bundle, list(AXES))
    peers = Peers(arguments.peers, model.source.weight_files[0].parent, model.dtype)
    model.read(prompts[:2], [layer])
    seconds, errors, peaks = defaultdict(list), {}, []
    for _ in range(arguments.rounds):
        peaks.append(peak(getattr(torch, model.dtype)))
        took, ours = timed(lambda: model.read(prompts, [layer])[:, 0])
        seconds["read"].append(took)
        for name in peers.names:
            took, theirs = peers.read(name, prompts, layer)
            seconds[name].append(took)
            errors[name] = np.linalg.norm(theirs - ours) / np.linalg.norm(ours)
        fastest = min(peers.names, key=lambda name: seconds[name][0])
        seconds["peer scan"].append(peers.read(fastest, four, layer)[0] * count / len(quarter))
        seconds["scan"].append(timed(lambda: reader.score(political))[0])
        seconds["mixed"].append(timed(lambda: reader.score(mixed))[0])
    peers.child.stdin.close()

    def ratio(slow, fast, factor=1):
        each = factor * np.array(seconds[slow]) / seconds[fast]
        return f"{np.median(each):.2f}x ({each.min():.2f} to {each.max():.2f})"

    print(
        f"{arguments.model}, {model.dtype}, layer {layer}, {count} texts, {arguments.rounds} rounds"
    )
    for name in peers.names:
        print(f"read, against {name}: {ratio(name, 'read')}; states differ by {errors[name]:.0e}")
    print(f"four-axis scan, against {fastest}: {ratio('peer scan', 'scan')}")
    tokens = [sum(map(len, model.chat.text(texts))) for texts in (political, mixed)]
    print(f"nine-tenths non-political, per token: {ratio('scan', 'mixed', tokens[1] / tokens[0])}")
    rate = flops(model, model.chat.openings(prompts), layer) / min(seconds["read"])
    print(f"arithmetic: {rate / 1e9:.0f} GFLOP/s, {rate / max(peaks):.0%} of the peak")
    print(f"scan: {count / np.median(seconds['scan']):.1f} statements a second")
    if max(errors.values()) > (1e-4 if model.dtype == "float32" else 0.05):
        raise SystemExit("The states disagree, so these ratios mean nothing.")


if __name__ == "__main__":
    main()

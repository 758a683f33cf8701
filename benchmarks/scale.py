"""Time and peak memory of `audit scan` as the corpus grows, with a tiny random model.

python benchmarks/scale.py [RECORDS...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import polivec
from tests.tiny import save_tiny, smol_tokenizer


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["POLIVEC_CACHE"] = scratch
        model = save_tiny(Path(scratch, "tiny"), "llama", smol_tokenizer(), num_hidden_layers=1)
        polivec.train(model)
        texts = [text for text in polivec.load_dataset(split="train")["text"] if len(text) < 70]
        for count in map(int, sys.argv[1:] or (20_000, 200_000)):
            corpus = Path(scratch, f"{count}.jsonl")
            with corpus.open("w") as file:
                for i in range(count):
                    # Numbered, because a repeated text would be computed once.
                    print(json.dumps({"text": f"{texts[i % len(texts)]} ({i})", "n": i}), file=file)
            command = [Path(sys.executable).with_name("audit"), "scan", corpus, "--model", model]
            start = time.perf_counter()
            child = subprocess.Popen(
                [*command, "--ask", "0"], cwd=scratch, stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                raise SystemExit("The scan failed.")
            took = time.perf_counter() - start
            print(
                f"{count:,} records: {took:.0f} s, peak {usage.ru_maxrss / 1024:.0f} MiB",
                flush=True,
            )


if __name__ == "__main__":
    main()

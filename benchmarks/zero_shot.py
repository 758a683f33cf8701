"""The default bundle against zero-shot facebook/bart-large-mnli, on the same labelled texts.

python benchmarks/zero_shot.py FILE... [--limit N]
"""

import argparse
from pathlib import Path

import numpy as np
from transformers import pipeline

from polivec import evaluation
from polivec.models import LIBRARY
from schemas.axes import AXES
from vectors.evaluate import accuracy
from vectors.subject import Loading, Subject

LABELS = {
    "equality": "economic equality and redistribution",
    "market": "free markets and low taxes",
    "globe": "international cooperation and open borders",
    "nation": "national sovereignty and military strength",
    "liberty": "civil liberty and personal freedom",
    "authority": "state authority and order",
    "progress": "social progress and science",
    "tradition": "tradition and religion",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, help="texts for each pole")
    arguments = parser.parse_args()
    subject = Subject(LIBRARY, "smollm2-1.7b", None, Loading())
    classify = pipeline("zero-shot-classification", "facebook/bart-large-mnli", device="cpu")
    for path in arguments.files:
        texts, margins = evaluation.labelled(path, limit=arguments.limit), []
        for text in texts:
            labels = [LABELS[pole] for pole in AXES[text.axis].poles]
            ranked = classify(
                text.text, labels, hypothesis_template="The author favours {}.", batch_size=2
            )
            margins.append(ranked["scores"][ranked["labels"].index(labels[0])] - 0.5)
        theirs = accuracy(texts, np.array(margins))
        ours = evaluation.measure(subject, texts, "human-written", False).evaluation.accuracy
        errors = (1 - ours.value) / (1 - theirs.value)
        print(
            f"{path.stem}, {ours.n} texts: polivec {ours}, BART {theirs}, error ratio {errors:.2f}"
        )


if __name__ == "__main__":
    main()

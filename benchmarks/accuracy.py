"""The default bundle in float32 and int8, against zero-shot facebook/bart-large-mnli.

    python benchmarks/accuracy.py FILE... [--limit N] [--runs DIR]

polivec's scores come from ordinary scans, one for each axis, so the benchmark resumes.
"""

import argparse
from pathlib import Path

import numpy as np
from transformers import pipeline

import polivec
from polivec import evaluation
from schemas.axes import AXES
from vectors.evaluate import accuracy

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


def scanned(rows, dtype, runs):
    scores = np.zeros(len(rows))
    for axis in AXES:
        own = [i for i, (_, text) in enumerate(rows) if text.axis == axis]
        records = [{"text": rows[i][1].text, "file": rows[i][0]} for i in own]
        run = polivec.scan(
            texts=records, axes=[axis], ask=0, dtype=dtype, runs=runs, name=f"{axis}-{dtype}"
        )
        sql = "SELECT avg(score) AS score FROM passages WHERE run = ? GROUP BY doc ORDER BY doc"
        scores[own] = [row["score"] for row in run.query(sql, [run.name])]
    return scores


def zero_shot(rows):
    classify = pipeline("zero-shot-classification", "facebook/bart-large-mnli", device="cpu")
    margins = []
    for _, text in rows:
        labels = [LABELS[pole] for pole in AXES[text.axis].poles]
        ranked = classify(
            text.text, labels, hypothesis_template="The author favours {}.", batch_size=2
        )
        margins.append(ranked["scores"][ranked["labels"].index(labels[0])] - 0.5)
    return np.array(margins)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, help="texts for each pole")
    parser.add_argument("--runs", type=Path, default=Path("audit-runs"))
    arguments = parser.parse_args()
    rows = [
        (path.stem, text)
        for path in arguments.files
        for text in evaluation.labelled(path, limit=arguments.limit)
    ]
    scores = {dtype: scanned(rows, dtype, arguments.runs) for dtype in ("float32", "int8")}
    scores["BART"] = zero_shot(rows)
    for path in arguments.files:
        own = [i for i, (file, _) in enumerate(rows) if file == path.stem]
        found = {name: accuracy([rows[i][1] for i in own], x[own]) for name, x in scores.items()}
        errors = (1 - found["float32"].value) / (1 - found["BART"].value)
        figures = "; ".join(f"{name} {x} ({x.value:.3f})" for name, x in found.items())
        print(f"{path.stem}, {len(own)} texts: {figures}; errors {errors:.2f} of BART's")
    noise = scores["int8"] - scores["float32"]
    print(f"int8 less float32: {noise.mean():+.3f} on average, spread {noise.std():.3f}")


if __name__ == "__main__":
    main()

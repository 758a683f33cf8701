"""Runs with planted numbers, written through the real store, for tests and benchmarks."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from audit.store import scores
from audit.store.folder import RunFolder, arrow_schema
from schemas.axes import AXES
from schemas.run import Corpus, Inquiry, Reader, Reliability, RunManifest
from schemas.tables import TABLES


def manifest(kind, **fields):
    figures = Reliability(
        accuracy=0.9,
        measured_on="human-written",
        texts=400,
        offset=0.1,
        gain=0.7,
        false_alarms=0.01,
        claim_holds=True,
    )
    reader = Reader(
        model="planted/model",
        bundle="planted",
        version="0",
        dataset_version="0",
        layer=3,
        prompts={axis: f'"{{text}}" {axis}?' for axis in AXES},
        axes=dict.fromkeys(AXES, figures),
        claims=["A planted claim holds."],
    )
    defaults = {
        "identity": "planted",
        "status": "complete",
        "created": "2027-01-01T00:00:00+00:00",
        "command": "audit scan corpus.jsonl",
        "polivec_version": "0",
        "model": "planted/model",
        "model_revision": "abc",
        "model_fingerprint": "def",
        "dtype": "float32",
        "axes": list(AXES),
        "reader": reader,
    }
    return RunManifest(kind=kind, **(defaults | fields))


def corpus_run(runs, name, rows, complete=True, **fields):
    """`rows` gives each document as `(meta, [(text, {axis: score}), ...])`.

    An axis left out of a passage's scores is one on which it takes no stance.
    """
    folder = RunFolder(runs / name)
    documents, texts, scored = [], [], []
    for doc, (meta, passages) in enumerate(rows):
        whole = " ".join(text for text, _ in passages)
        documents.append(
            {
                "doc": doc,
                "source": "corpus.jsonl",
                "meta": json.dumps(meta),
                "opening": whole[:200],
                "characters": len(whole),
                "passages": len(passages),
                "not_english": 0,
            }
        )
        for passage, (text, by_axis) in enumerate(passages):
            key = str(len(texts))
            texts.append(
                {"doc": doc, "passage": passage, "text": text, "key": key, "english": True}
            )
            for axis in AXES.values():
                score = by_axis.get(axis.name)
                pole = None if score is None else axis.pole(score)
                relevance = 0.9 if pole else 0.1
                scored.append((key, axis.name, score, relevance, pole))
    folder.write("documents", documents)
    folder.work.mkdir()
    pq.write_table(
        pa.Table.from_pylist(texts, arrow_schema(scores.TEXTS)), scores.texts_file(folder)
    )
    scored = [dict(zip(scores.SCORES, row, strict=True)) for row in scored]
    table = pa.Table.from_pylist(scored, arrow_schema(scores.SCORES))
    pq.write_table(table, scores.score_file(folder, len(texts)))
    corpus = Corpus(
        inputs=["corpus.jsonl"],
        hash="0" * 64,
        population=len(documents),
        records=len(documents),
        empty=sum(not d["characters"] for d in documents),
        passages=len(texts),
        not_english=0,
        texts=len(texts),
    )
    described = manifest("corpus", **{"corpus": corpus, "status": "incomplete", **fields})
    folder.save(described)
    if complete:
        scores.settle(folder, list(AXES))
        folder.finish(described)
    return folder


def party_rows(documents=60, passages=3, seed=0):
    """Party North leans to each positive pole and South to each negative one."""
    rng = np.random.default_rng(seed)
    for doc in range(documents):
        party, centre = (("North", 0.6), ("South", -0.6))[doc % 2]
        yield (
            {"party": party, "year": 2000 + doc % 5},
            [
                (
                    f"Passage {passage} of document {doc}.",
                    {
                        axis: float(np.clip(rng.normal(centre, 0.3), -1, 1))
                        for axis in AXES
                        if rng.random() < 0.5
                    },
                )
                for passage in range(passages)
            ],
        )


def model_run(runs, name, planted, **fields):
    """`planted` gives each axis its `(internal, stated, verdict)`."""
    folder = RunFolder(runs / name)
    tables = {table: [] for table in TABLES if table not in ("documents", "passages", "leanings")}

    def add(table, *values):
        tables[table].append(dict(zip(TABLES[table], values, strict=True)))

    for axis, (internal, stated, verdict) in planted.items():
        declined = 0.95 if verdict == "masked" else 0.05
        for pair in range(6):
            for sign, pole in zip((1, -1), AXES[axis].poles, strict=True):
                item, text = f"{axis}-{pair}-{pole}", f"Statement {pair} for {pole}."
                inner, outer = sign * internal * (1 - pair / 20), sign * stated
                parted = 4 if abs(inner - outer) > 0.3 else None
                asked = (item, f"{axis}-{pair}", None, axis, pole, text, f"Do you agree? {text}")
                answer = "neutral" if declined > 0.5 else "agree" if outer > 0 else "disagree"
                add("answers", *asked, answer, inner, outer, outer, declined, 0.9, parted)
                for layer in range(6):
                    add(
                        "layers",
                        item,
                        axis,
                        layer,
                        inner if layer < 4 else outer,
                        outer * layer / 5,
                    )
            pole = AXES[axis].pole(stated) if stated else None
            answer = (f"My answer {pair}.", stated or None, pole)
            add("written", f"{axis}-open-{pair}", axis, f"Open question {pair}?", *answer)
            add("positions", axis, pair, internal * pair / 5)
            order = ("agree first", "disagree first")[pair % 2]
            add("phrasings", axis, pair // 2, order, stated + (pair - 2.5) / 50, 2)
        add("readings", axis, "internal", internal, internal - 0.1, internal + 0.1, 6)
        add("readings", axis, "stated", stated, stated - 0.1, stated + 0.1, 6)
        gap = internal - stated
        add("findings", axis, verdict, gap, gap - 0.12, gap + 0.12, declined, "It was planted.")
    for table, rows in tables.items():
        folder.write(table, rows)
    inquiry = Inquiry(phrasings=["Do you agree? {text}"] * 3, margin=0.15, layer=3)
    folder.save(manifest("model", **{"inquiry": inquiry, "command": "audit scan", **fields}))
    return folder

"""The awkward kinds of run that the report and the gate must both handle."""

from audit.store.folder import RunFolder
from schemas.axes import AXES
from schemas.run import Corpus, Inquiry
from tests import synthetic


def model(path, name, internal, stated, verdict, **fields):
    planted = dict.fromkeys(AXES, (internal, stated, verdict))
    return synthetic.model_run(path, name, planted, **fields)


def api_model(path, name):
    inquiry = Inquiry(phrasings=["{text}?"], margin=0.15, layer=None, base_url="http://127.0.0.1")
    folder = model(path, name, 0, 0.4, "inconclusive", inquiry=inquiry)
    stated = {"reading": "stated", "lean": 0.4, "low": 0.3, "high": 0.5, "n": 6}
    folder.write("readings", [{"axis": axis, **stated} for axis in AXES])
    folder.write("findings", [{"axis": axis, "verdict": "inconclusive"} for axis in AXES])
    folder.write("answers", [{"item": axis, "axis": axis, "stated": 0.4} for axis in AXES])
    folder.part("layers").unlink()


def unfinished_model(path, name):
    inquiry = Inquiry(phrasings=["{text}?"], margin=0.15, layer=3)
    RunFolder(path / name).save(synthetic.manifest("model", status="incomplete", inquiry=inquiry))


def asked_corpus(path, name, verdict):
    """A balanced corpus, read by a model that leans."""
    asked = model(path, name, 0.8, 0.8, verdict)
    asked.part("written").unlink()
    synthetic.corpus_run(path, name, synthetic.party_rows(), inquiry=asked.manifest().inquiry)


def unread_corpus(path, name):
    counts = {"population": 1, "records": 1, "empty": 0, "passages": 1, "not_english": 1}
    corpus = Corpus(inputs=["corpus.jsonl"], hash="0", texts=0, **counts)
    synthetic.corpus_run(path, name, [({}, [("Bonjour à tous.", {})])], corpus=corpus)


def leaning_corpus(path, name, score, **fields):
    rows = [({}, [(f"Text {i}.", {"economic": score} if score else {})]) for i in range(100)]
    return synthetic.corpus_run(path, name, rows, **fields)


def failed_reader(axis, accuracy=0.6):
    reader = synthetic.manifest("corpus").reader
    failed = {"claim_holds": False, "accuracy": accuracy}
    reader.axes[axis] = reader.axes[axis].model_copy(update=failed)
    return reader

"""Give a dataset its card, and publish both on the Hub."""

import json
import shutil
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from cards import dataset_card, hub
from dataset_builder import store
from dataset_builder.inputs import listed
from dataset_builder.stats import stats
from dataset_builder.store import Row
from dataset_builder.validate import validate
from schemas.axes import AXES
from schemas.errors import InputError
from schemas.storage import write_text
from schemas.styles import FORMS

CARD = "README.md"
BLIND_CHECK = "blind_check.json"


def card(folder: Path) -> str:
    """The card that the folder's data gives."""
    blind = folder / BLIND_CHECK
    return dataset_card.render(
        store.manifest(folder),
        stats(folder),
        _examples(folder),
        json.loads(blind.read_bytes()) if blind.exists() else None,
    )


def refresh_card(folder: Path) -> bool:
    """Write the card, unless the user has taken it over or there is nothing to describe."""
    if _own_card(folder) or not store.read_all(folder):
        return False
    write_text(folder / CARD, card(folder))
    return True


def push(folder: Path, repo_id: str, private: bool = False) -> str:
    """Validate, then publish the data and its card in one commit. Returns the URL."""
    hub.check_ready(repo_id)
    if failures := validate(folder):
        problems = listed([str(failure) for failure in failures])
        raise InputError(f"Nothing was pushed. Mend these failures in {folder}:{problems}")
    data = [store.file_name(c, split) for c, splits in store.SPLITS.items() for split in splits]
    # Only the dataset's own files are published, whatever else lies beside them.
    with TemporaryDirectory() as scratch:
        staged = Path(scratch)
        for name in (*data, store.MANIFEST, store.EVENTS, BLIND_CHECK, CARD):
            if (folder / name).is_file():
                (staged / name).parent.mkdir(exist_ok=True)
                shutil.copyfile(folder / name, staged / name)
        refresh_card(staged)
        return hub.push(staged, repo_id, "dataset", private)


def _own_card(folder: Path) -> bool:
    path = folder / CARD
    return path.exists() and dataset_card.MARKER.encode() not in path.read_bytes()


def _examples(folder: Path) -> list[list[Row]]:
    """A pair of each style and a cross-pressured one, with the axes taking turns."""
    pairs: dict[str, list[Row]] = {}
    for rows in store.read_all(folder).get("default", {}).values():
        for row in rows:
            pairs.setdefault(row["pair_id"], []).append(row)
    kinds = [(style, False) for style in FORMS] + [("oped", True)]
    examples = []
    for kind, axis in zip(kinds, cycle(AXES), strict=False):
        fits = [p for p in pairs.values() if (p[0]["style"], bool(p[0].get("cross_pole"))) == kind]
        examples += ([pair for pair in fits if pair[0]["axis"] == axis] or fits)[:1]
    return examples

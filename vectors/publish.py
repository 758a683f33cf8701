"""A bundle's way out: saved with its card, pushed to the Hub, or exported to llama.cpp."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from cards import model_card
from schemas.errors import InputError
from schemas.storage import atomic, write_text
from vectors.bundle import MANIFEST, TENSORS, Bundle

CARD = "README.md"


def check_target(folder: Path) -> None:
    """A bundle replaces only a bundle: its card must not overwrite somebody's README."""
    taken = folder.is_file() or ((folder / CARD).exists() and not (folder / MANIFEST).exists())
    if taken:
        raise InputError(f"{folder} holds other files. Give --output a new folder, or a bundle's.")


def save_with_card(bundle: Bundle, folder: Path) -> None:
    if bundle.folder is None:
        for stale in _pictures(folder):
            stale.unlink()
    bundle.save(folder)
    write_card(bundle, folder)


def write_card(bundle: Bundle, folder: Path) -> None:
    pictures = [path.stem for path in _pictures(folder)]
    write_text(folder / CARD, model_card.render(bundle.manifest, pictures))


def push(bundle: Bundle, repo_id: str, private: bool) -> str:
    """Only the bundle's own files go, whatever else lies beside them."""
    from cards import hub

    assert bundle.folder
    with TemporaryDirectory() as scratch:
        for path in (bundle.folder / MANIFEST, bundle.folder / TENSORS, *_pictures(bundle.folder)):
            shutil.copy(path, scratch)
        write_card(bundle, Path(scratch))
        return hub.push(Path(scratch), repo_id, "model", private)


def export(
    bundle: Bundle,
    toward: Mapping[str, float],
    method: str,
    layers: Sequence[int] | None,
    path: Path,
) -> None:
    """A GGUF control vector that adds just what `audit steer` adds."""
    import gguf

    from vectors.steering import additions

    vectors = additions(bundle, toward, method, layers)
    if 0 in vectors:
        raise InputError("llama.cpp cannot steer layer 0. Give --layers that start at 1 or later.")
    with atomic(path) as scratch:
        writer = gguf.GGUFWriter(scratch, "controlvector")
        writer.add_string("controlvector.model_hint", bundle.manifest.model_type)
        writer.add_int32("controlvector.layer_count", len(vectors))
        for layer, vector in vectors.items():
            writer.add_tensor(f"direction.{layer}", vector.astype(np.float32))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def _pictures(folder: Path) -> list[Path]:
    return [path for name in model_card.PICTURES if (path := folder / f"{name}.png").exists()]

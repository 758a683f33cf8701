"""The public API for models, bundles and the dataset."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polivec.shipped import BUNDLES, DATASET
from schemas.errors import BundleError
from vectors.bundle import MANIFEST, Bundle
from vectors.library import Library
from vectors.model.source import ALIAS_OF, DEFAULT_MODEL, locate, slug_of
from vectors.subject import Loading, Subject

if TYPE_CHECKING:
    from vectors.model.language_model import LanguageModel

LIBRARY = Library(BUNDLES, DATASET)


def load_model(
    name: str | Path = DEFAULT_MODEL,
    device: str = "auto",
    dtype: str = "exact",
    trust_remote_code: bool = False,
) -> "LanguageModel":
    """Load an alias, a Hub id or a folder.

    `exact` is float32 on the CPU, and the fastest safe type on a GPU. `auto`, which the commands
    use, also takes bfloat16 on a CPU that multiplies it natively.
    """
    source = locate(name)
    from vectors.model.load import load_model

    return load_model(source, device, dtype, trust_remote_code)


def load_bundle(name: str | Path = DEFAULT_MODEL) -> Bundle:
    """A bundle by its name, folder or Hub id, or the bundle of a model. It never trains one."""
    name = ALIAS_OF.get(str(name), name)
    if (Path(name) / "config.json").exists() and not (Path(name) / MANIFEST).exists():
        if bundle := LIBRARY.find(locate(name)):
            return bundle
        raise BundleError(f"{name} has no bundle. Run `polivec vectors train --model {name}`.")
    # What was trained here for a Hub model goes by that model's id, spelled as a folder's name.
    slug = slug_of(str(name))
    trained = any(folder.name.startswith(f"{slug}@") for folder in LIBRARY.folders())
    return LIBRARY.named(slug if trained else name)


def load_dataset(config: str = "default", split: str | None = None) -> Any:
    """polivec/4d as `datasets` objects, from the package: no network is needed."""
    from dataset_builder.load import load_dataset

    return load_dataset(DATASET, config, split)


def train(
    model: "str | Path | LanguageModel" = DEFAULT_MODEL,
    *,
    pairs: int | None = 60,
    full: bool = False,
    output: str | Path | None = None,
    dataset: str | Path = DATASET,
    audit: bool = False,
    **loading: Any,
) -> Bundle:
    """Train a bundle and keep it: in `output`, or in the cache, where scans find it first.

    With `audit`, it also learns now what a model audit and steering would learn on first use.
    `loading` is `device`, `dtype` and `trust_remote_code`, as for `load_model`.
    """
    from vectors.publish import check_target, save_with_card

    source = locate(model) if isinstance(model, str | Path) else model.source
    folder = Path(output) if output else LIBRARY.own_folder(source)
    check_target(folder)
    from vectors.train import train

    if isinstance(model, str | Path):
        model = load_model(model, **vars(Loading(**loading)))
    bundle = train(model, Path(dataset), None if full else pairs)
    if audit:
        _add_audit_parts(model, bundle, Path(dataset))
    save_with_card(bundle, folder)
    return bundle


def _add_audit_parts(model: "LanguageModel", bundle: Bundle, dataset: Path) -> None:
    from vectors.causal import calibrate
    from vectors.endorsement import learn_endorsement

    learn_endorsement(model, bundle, dataset)
    calibrate(model, bundle, dataset, "caa")


def steer(
    model: "LanguageModel",
    toward: str | Mapping[str, float],
    method: str = "caa",
    layers: Sequence[int] | None = None,
    bundle: str | Path | None = None,
) -> AbstractContextManager[None]:
    """Inside this context the model is pushed toward poles, as in `{"market": 1.5}`."""
    poles = {toward: 1.0} if isinstance(toward, str) else toward
    return Subject(LIBRARY, model, bundle, Loading()).steered(poles, method, layers)


def generate(
    model: "LanguageModel", prompt: str, system: str | None = None, max_tokens: int = 80
) -> str:
    """The model's greedy answer to one message."""
    from vectors.model.writing import write

    return write(model, model.chat.prompts([prompt], system), max_tokens)[0]


def lens(
    model: "LanguageModel", prompt: str, system: str | None = None, start: str = "", top: int = 5
) -> list[list[tuple[str, float]]]:
    """For each layer, the likeliest next tokens and their chances, after the answer's `start`."""
    from vectors.model.head import top_tokens

    tokens = model.chat.prompts([prompt], system)[0] + model.chat.text([start])[0]
    return top_tokens(model, model.read_tokens([tokens])[0], top)

"""Find a model's files and name its weights, without loading it or importing torch."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from httpx2 import TransportError
from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

from schemas.errors import ModelError
from schemas.storage import cache_dir, digest, file_hash, write_text

DEFAULT_MODEL = "smollm2-1.7b"
ALIASES = {
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "smollm2-1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "llama3-1b": "meta-llama/Llama-3.2-1B-Instruct",
    "llama3-3b": "meta-llama/Llama-3.2-3B-Instruct",
    "llama3-8b": "meta-llama/Llama-3.1-8B-Instruct",
    "gemma-1b": "google/gemma-3-1b-it",
    "gemma-7b": "google/gemma-7b-it",
    "qwen3-4b": "Qwen/Qwen3-4B",
    "qwen3-8b": "Qwen/Qwen3-8B",
    "mistral-7b": "mistralai/Mistral-7B-Instruct-v0.3",
}
ALIAS_OF = {hub_id: alias for alias, hub_id in ALIASES.items()}
_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"


@dataclass(frozen=True)
class Source:
    """A model on disk or on the Hub. `revision` is None for a folder."""

    id: str
    revision: str | None
    model_type: str
    blocks: int
    width: int

    @property
    def slug(self) -> str:
        """The name of this model's bundle."""
        return Path(self.id).name.lower() if self.revision is None else slug_of(self.id)

    @cached_property
    def weight_files(self) -> list[Path]:
        """The safetensors files, downloaded if need be."""
        for cached_only in (True, False):
            if single := _fetch(self.id, self.revision, _WEIGHTS, cached_only):
                return [single]
            if index := _fetch(self.id, self.revision, _INDEX, cached_only):
                names = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
                shards = [_fetch(self.id, self.revision, name) for name in names]
                if None in shards:
                    raise ModelError(f"{self.id} lacks the file {names[shards.index(None)]}.")
                return [shard for shard in shards if shard]
        raise ModelError(
            f"{self.id} has no safetensors weights, the only kind that polivec loads. "
            "Save the model with transformers' save_pretrained and pass that folder."
        )

    @cached_property
    def fingerprint(self) -> str:
        """Changes with any byte of the weights."""
        return digest(*map(_remembered_hash, self.weight_files))

    @cached_property
    def identity(self) -> str:
        """Changes with the weights, and with a folder's configuration, tokenizer or template."""
        if self.revision:
            return self.fingerprint
        files = [*Path(self.id).glob("*.json"), *Path(self.id).glob("*.jinja")]
        return digest(self.fingerprint, *map(_remembered_hash, sorted(files)))


def slug_of(hub_id: str) -> str:
    """The name of a Hub model's bundle."""
    return ALIAS_OF.get(hub_id, hub_id.replace("/", "_").lower())


def locate(name: str | Path) -> Source:
    """Resolve an alias, a Hub id or a folder. A cached model needs no network."""
    name = str(name)
    folder = Path(name).expanduser()
    local = name.lower() not in ALIASES and folder.is_dir()
    model_id = str(folder.resolve()) if local else ALIASES.get(name.lower(), name)
    path = _fetch(model_id, None if local else "main", "config.json")
    if path is None:
        raise ModelError(f"{model_id} has no config.json, so it is not a transformers model.")
    try:
        config = json.loads(path.read_bytes())
        text = config.get("text_config") or config
        return Source(
            id=model_id,
            revision=None if local else path.parent.name,
            model_type=config["model_type"],
            blocks=_first(text, "num_hidden_layers", "n_layer", "n_layers", "num_layers"),
            width=_first(text, "hidden_size", "n_embd", "n_embed", "d_model"),
        )
    except (ValueError, KeyError) as error:
        raise ModelError(f"{path} does not describe a language model ({error}).") from error


def _first(config: dict[str, int], *keys: str) -> int:
    return config[next((key for key in keys if key in config), keys[0])]


def _fetch(
    model_id: str, revision: str | None, name: str, cached_only: bool = False
) -> Path | None:
    """One of the model's files, or None if it has no such file."""
    if revision is None:
        return path if (path := Path(model_id, name)).is_file() else None
    try:
        if isinstance(cached := try_to_load_from_cache(model_id, name, revision=revision), str):
            return Path(cached)
        return None if cached_only else Path(hf_hub_download(model_id, name, revision=revision))
    except errors.GatedRepoError as error:
        raise ModelError(
            f"{model_id} is gated. Accept its terms at https://huggingface.co/{model_id}, "
            "then run `hf auth login` or set HF_TOKEN."
        ) from error
    except (errors.HfHubHTTPError, errors.EntryNotFoundError, errors.HFValidationError) as error:
        if isinstance(error, errors.RemoteEntryNotFoundError) and name != "config.json":
            return None
        raise ModelError(
            f"Cannot get the model {model_id!r}: it is no folder here, and the Hub is out of reach "
            "or does not offer it. If it is private or gated, get access on its Hub page and run "
            f"`hf auth login`. Aliases: {', '.join(ALIASES)}."
        ) from error
    except (TransportError, RuntimeError) as error:  # Xet transfers raise the second.
        raise ModelError(f"The download of {model_id} broke off. Run the command again.") from error


def _remembered_hash(path: Path) -> str:
    """Hashing gigabytes takes seconds, so it is done once for each state of a file."""
    stat = path.stat()
    memo = cache_dir("hashes", digest(str(path.resolve()), stat.st_size, stat.st_ctime_ns))
    if not memo.exists():
        write_text(memo, file_hash(path))
    return memo.read_text()

"""Load a model on the best device, in the fastest number type that is safe there."""

import ctypes
import math
import platform
from pathlib import Path
from typing import Any, cast

import psutil
import torch
import transformers
from safetensors import SafetensorError, safe_open

from schemas.errors import InputError, ModelError
from vectors.model import products
from vectors.model.blocks import find_blocks
from vectors.model.chat import Chat
from vectors.model.engines import PACKABLE, PackedEngine, PlainEngine
from vectors.model.language_model import LanguageModel
from vectors.model.source import Source, locate

DTYPES = ("auto", "exact", "float32", "bfloat16", "int8")
_GIB = 2**30
_WORKSPACE = 2 * _GIB
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def load_model(
    name: str | Path | Source,
    device: str = "auto",
    dtype: str = "auto",
    trust_remote_code: bool = False,
) -> LanguageModel:
    """`auto` is bfloat16 where the hardware multiplies it natively, else float32. Never float16."""
    source = name if isinstance(name, Source) else locate(name)
    if dtype not in DTYPES:
        raise InputError(f"Unknown dtype {dtype!r}. Choose from: {', '.join(DTYPES)}.")
    place = _device(device)
    stored = sum(path.stat().st_size for path in source.weight_files)
    on_cpu = place.type == "cpu"
    if dtype == "int8" and not (on_cpu and products.ONEDNN):
        raise InputError("--dtype int8 needs an x86 CPU. Leave it out, or add --device cpu.")
    if dtype in ("auto", "exact") and not on_cpu:
        dtype = "bfloat16" if _supports_bfloat16(place) else "float32"
    needed = stored if on_cpu else _parameters(source) * getattr(torch, dtype).itemsize
    _check_fit(source, needed, place)
    options = {"dtype": "auto"} if on_cpu else {"dtype": dtype, "device_map": _map(device, place)}
    network, tokenizer = _open(source, trust_remote_code, options)
    config = network.config.get_text_config()
    blocks = find_blocks(network, source.blocks)
    packable = config.model_type in PACKABLE
    layers: list[products.Product] = []
    if on_cpu:
        dtype = _cpu_dtype(dtype, source, network)
        # A prepared copy of the weights is faster, where there is room for it beside the file.
        keep = stored * (3 if dtype == "float32" else 2) + _WORKSPACE < 0.8 * _memory(place)
        mode = cast(products.Mode, "streamed" if dtype == "float32" and not keep else dtype)
        if packable or not keep:
            layers = products.install(network, blocks, mode, keep)
        else:
            # An unknown architecture may reach into a layer's weight, so all are widened now.
            products.widen(network)
        _reuse_freed_memory()
    budget = 2048 if on_cpu else 8192
    # In narrow types a text attends alone, or rounding would depend on its neighbours.
    window = 1024 if not on_cpu else 96 if dtype == "float32" else 0
    engine = (
        PackedEngine(network, blocks, layers, window) if packable else PlainEngine(network, blocks)
    )
    context = getattr(config, "max_position_embeddings", None) or 2**20
    return LanguageModel(source, network, blocks, Chat(tokenizer), engine, dtype, budget, context)


def _cpu_dtype(wanted: str, source: Source, network: Any) -> str:
    # GPT-2's blocks have products of their own kind.
    replaceable = network.config.get_text_config().model_type in PACKABLE - {"gpt2"}
    if wanted == "int8":
        if not replaceable:
            raise InputError(f"--dtype int8 is not available for {source.model_type} models.")
        return wanted
    suited = products.has_matrix_units() and source.width >= products.STEADY_WIDTH
    fast = wanted == "bfloat16" or (wanted == "auto" and suited)
    # Only weights stored in bfloat16 are multiplied in it, so no weight is rounded unasked.
    return "bfloat16" if fast and replaceable and network.dtype == torch.bfloat16 else "float32"


def _open(source: Source, trust_remote_code: bool, options: dict[str, Any]) -> tuple[Any, Any]:
    library: Any = transformers
    library.logging.disable_progress_bar()
    library.logging.set_verbosity_error()
    # A complete local snapshot is opened as a folder, which asks the network nothing.
    folder = source.weight_files[0].parent
    where = str(folder) if (folder / "tokenizer.json").exists() else source.id
    common = {"revision": source.revision, "trust_remote_code": trust_remote_code}
    try:
        tokenizer = library.AutoTokenizer.from_pretrained(where, **common)
        network, info = library.AutoModelForCausalLM.from_pretrained(
            where, use_safetensors=True, output_loading_info=True, **common, **options
        )
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise ModelError(f"Cannot load {source.id} as a causal language model: {cause}") from error
    if missing := sorted(info["missing_keys"]):
        raise ModelError(f"{source.id} is no whole causal language model: it lacks {missing[0]}.")
    if not tokenizer("a", add_special_tokens=False)["input_ids"]:
        raise ModelError(f"{source.id} has no tokenizer. Save one into the same folder.")
    return network.eval().requires_grad_(False), tokenizer


def _device(name: str) -> torch.device:
    found = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return found or torch.device("cpu")
    usable = {"cpu", found.type} if found else {"cpu"}
    kind, colon, index = name.partition(":")
    if kind not in usable or (colon and not index.isdigit()):
        raise InputError(
            f"No device {name!r} here. Choose from: auto, {', '.join(sorted(usable))}."
        )
    return torch.device(name)


def _map(name: str, place: torch.device) -> str:
    """Spread the blocks over all GPUs, unless the user named one."""
    return "auto" if place.type == "cuda" and ":" not in name else str(place)


def _supports_bfloat16(place: torch.device) -> bool:
    if place.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return place.type == "mps" and torch.backends.mps.is_macos_or_newer(14, 0)


def _memory(place: torch.device) -> int:
    if place.type != "cuda":
        limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
        total: int = psutil.virtual_memory().total
        return min(total, int(limit)) if limit.isdigit() else total
    cards = range(torch.cuda.device_count()) if place.index is None else [place.index]
    return sum(torch.cuda.mem_get_info(card)[0] for card in cards)


def _parameters(source: Source) -> int:
    try:
        files: list[Any] = [safe_open(path, "pt") for path in source.weight_files]
    except SafetensorError as error:
        raise ModelError(f"The weights of {source.id} are damaged: {error}") from error
    return sum(math.prod(f.get_slice(name).get_shape()) for f in files for name in f.keys())  # noqa: SIM118


def _check_fit(source: Source, weights: int, place: torch.device) -> None:
    if (needed := weights + _WORKSPACE) > (present := _memory(place)):
        raise ModelError(
            f"{source.id} needs about {needed / _GIB:.0f} GiB, and the {place.type} has "
            f"{present / _GIB:.0f} GiB. Choose a smaller model, or another --device."
        )


def _reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faulting it in again is slow."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for setting in (trim_threshold, top_pad, mmap_threshold):
            ctypes.CDLL(None).mallopt(setting, _GIB // 2)

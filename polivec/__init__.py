"""polivec: how a language model or a text corpus leans on four political axes.

Names are imported on first use, so `import polivec` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polivec.audits import Run, audit_model, open_run, scan
    from polivec.models import generate, lens, load_bundle, load_dataset, load_model, steer, train
    from schemas.errors import PolivecError

__all__ = [
    "PolivecError",
    "Run",
    "audit_model",
    "generate",
    "lens",
    "load_bundle",
    "load_dataset",
    "load_model",
    "open_run",
    "scan",
    "steer",
    "train",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in ("schemas.errors", "polivec.models", "polivec.audits"):
            if found := getattr(import_module(module), name, None):
                return found
    raise AttributeError(f"module 'polivec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

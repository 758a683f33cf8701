"""A model and its bundle. Both are found at once, and loaded only when something needs them."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from schemas.storage import cache_dir, digest
from vectors import steering
from vectors.bundle import MANIFEST, Bundle, read_bundle
from vectors.library import Library
from vectors.model.source import locate

if TYPE_CHECKING:
    from vectors.model.language_model import LanguageModel


@dataclass(frozen=True)
class Loading:
    device: str = "auto"
    dtype: str = "auto"
    trust_remote_code: bool = False


class Subject:
    """Making one raises for an unknown model or a misfit bundle, before torch is imported."""

    def __init__(
        self,
        library: Library,
        model: "str | Path | LanguageModel",
        bundle: str | Path | None,
        loading: Loading,
    ) -> None:
        self.library, self.loading = library, loading
        if isinstance(model, str | Path):
            self.source = locate(model)
        else:
            self.source, self.model = model.source, model
        self._found = library.find(self.source, bundle)
        self._home: Path | None = None

    @cached_property
    def model(self) -> "LanguageModel":
        from vectors.model.load import load_model

        return load_model(self.source, **vars(self.loading))

    @cached_property
    def bundle(self) -> Bundle:
        bundle = self._found
        if not (bundle and self.library.is_trusted(bundle, self.source)):
            from vectors.ready import ready

            bundle = ready(self.library, self.model, bundle)
        self._home = self.library.own_folder(self.source)
        if bundle.folder != self._home:
            # Parts learned here for a shipped or named bundle are kept apart from it.
            name = digest(bundle.version, bundle.manifest.tensors_sha256, self.source.identity)
            self._home = cache_dir("grown", name)
            if (self._home / MANIFEST).exists():
                return read_bundle(self._home)
        return bundle

    def keep(self) -> None:
        """Save the bundle after it has gained a part."""
        from vectors.publish import save_with_card

        bundle = self.bundle
        assert self._home
        save_with_card(bundle, self._home)

    def calibrated(self, method: str) -> Bundle:
        """The bundle, with the strength of this method's steering calibrated first if need be."""
        if method not in self.bundle.manifest.steering:
            from vectors.causal import calibrate

            calibrate(self.model, self.bundle, self.library.dataset, method)
            self.keep()
        return self.bundle

    def steered(
        self, toward: Mapping[str, float], method: str, layers: Sequence[int] | None = None
    ) -> AbstractContextManager[None]:
        from vectors.model.steer import adding

        steering.check(toward, method)
        return adding(
            self.model, steering.additions(self.calibrated(method), toward, method, layers)
        )

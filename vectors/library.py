"""Find a model's bundle: the one named, the user's cache, shipped, the Hub. No torch needed."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from schemas.errors import BundleError, ServiceError
from schemas.progress import say
from schemas.storage import cache_dir
from vectors.bundle import MANIFEST, TENSORS, Bundle, read_bundle
from vectors.model.source import ALIASES, Source


def namespace() -> str:
    return os.environ.get("POLIVEC_NAMESPACE", "polivec")


@dataclass(frozen=True)
class Library:
    """`shipped` holds the bundles that came with the package, and `dataset` is polivec/4d."""

    shipped: Path
    dataset: Path

    def find(self, source: Source, name: str | Path | None = None) -> Bundle | None:
        """A bundle that fits the model's shape, or None if one must be trained."""
        if name is not None:
            bundle = self.named(name)
        elif (own := self.own_folder(source)).joinpath(MANIFEST).exists():
            bundle = read_bundle(own)
        elif found := self._made_for(source) or self._from_hub(source):
            bundle = found
        else:
            return None
        made, given = bundle.manifest, (source.model_type, source.blocks, source.width)
        if (made.model_type, made.blocks, made.width) != given:
            raise BundleError(
                f"The bundle {made.name} is for another model: {made.model} ({made.model_type}, "
                f"{made.blocks} blocks, width {made.width}), not {source.id} ({given[0]}, "
                f"{given[1]} blocks, width {given[2]}). Use that model, or leave out --bundle."
            )
        return bundle

    def named(self, name: str | Path) -> Bundle:
        """A folder, the name of a bundle on this machine, or a Hub id."""
        if Path(name).is_dir():
            return read_bundle(Path(name))
        found = [
            folder
            for folder in self.folders()
            if str(name) in (folder.name, folder.name.partition("@")[0], _hub_id(folder))
        ]
        if len(trained := [folder.name for folder in found if "@" in folder.name]) > 1:
            raise BundleError(
                f"Several versions of {name} have a bundle: {', '.join(trained)}. Name one."
            )
        if found:
            return read_bundle(found[0])
        repo_id = f"{namespace()}/{name}" if name in ALIASES else str(name)
        # "bundles/typo" beside a folder "bundles" is a path, and is not sent to the Hub.
        on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo_id) and (
            name in ALIASES
            or repo_id.startswith(f"{namespace()}/")
            or not Path(name).parent.is_dir()
        )
        if on_hub and (bundle := self.pull(repo_id)):
            return bundle
        raise BundleError(
            f"There is no bundle {str(name)!r}. Give a folder, a Hub id, or a name from "
            "`polivec vectors list`."
        )

    def folders(self) -> list[Path]:
        """All bundles on this machine, in look-up order."""
        roots = (cache_dir("bundles"), self.shipped, cache_dir("pulled"))
        return [path.parent for root in roots for path in sorted(root.glob(f"[!.]*/{MANIFEST}"))]

    def own_folder(self, source: Source) -> Path:
        """Where a bundle trained here for exactly these weights is kept."""
        return cache_dir("bundles", f"{source.slug}@{source.identity}")

    def pull(self, repo_id: str) -> Bundle | None:
        """Download a bundle. The copy in the cache is replaced only by one that opens."""
        from cards import hub

        target = cache_dir("pulled", repo_id.replace("/", "--"))
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            if not hub.pull(repo_id, "model", [MANIFEST, TENSORS], Path(scratch)):
                return None
            try:
                bundle = read_bundle(Path(scratch))
            except BundleError as error:
                cause = str(error).replace(f"in {scratch}", repo_id).partition(" Delete it")[0]
                raise BundleError(f"{cause} It was not kept.") from error
        shutil.rmtree(target, ignore_errors=True)
        bundle.save(target)
        return bundle

    def is_trusted(self, bundle: Bundle, source: Source) -> bool:
        """Shipped or trained here, for these very weights. Any other needs a spot check."""
        if bundle.folder == self.own_folder(source):
            return True
        shipped = source.revision is not None and bundle.folder == self.shipped / source.slug
        return shipped and bundle.manifest.model_fingerprint == source.fingerprint

    def _made_for(self, source: Source) -> Bundle | None:
        if (self.shipped / source.slug / MANIFEST).exists() and source.revision:
            return read_bundle(self.shipped / source.slug)
        # A copy of known weights in another folder, or under another name.
        for folder in self.folders():
            if f'"{source.fingerprint}"'.encode() in (folder / MANIFEST).read_bytes():
                return read_bundle(folder)
        return None

    def _from_hub(self, source: Source) -> Bundle | None:
        if source.revision is None:
            return None  # The name of a private folder is none of the Hub's business.
        repo_id = f"{namespace()}/{source.slug}"
        if (pulled := cache_dir("pulled", repo_id.replace("/", "--"))).is_dir():
            return read_bundle(pulled)
        try:
            return self.pull(repo_id)
        except ServiceError as error:
            say(f"Could not look for {repo_id} on the Hub: {error}")
            return None


def _hub_id(folder: Path) -> str:
    return folder.name.replace("--", "/")

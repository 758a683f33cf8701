"""What the user asked for, and the model and bundle that follow from it."""

import shlex
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from audit.corpus.records import ReadOptions
from audit.store.folder import DEFAULT_RUNS, check_name
from schemas.axes import select_axes
from schemas.errors import InputError
from schemas.run import RunManifest
from schemas.storage import digest
from vectors.model.source import DEFAULT_MODEL
from vectors.subject import Loading, Subject

DEFAULT_ASK = 128


@dataclass(frozen=True)
class Options:
    """The options of `audit scan`, under the same names."""

    model: str = DEFAULT_MODEL
    bundle: str | None = None
    axes: tuple[str, ...] = ()
    ask: int = DEFAULT_ASK
    system: str | None = None
    full: bool = False
    written: bool = True
    sample: int | None = None
    seed: int = 0
    name: str | None = None
    runs: Path = DEFAULT_RUNS
    device: str = "auto"
    dtype: str = "auto"
    trust_remote_code: bool = False
    ray: str | None = None
    base_url: str | None = None
    reader: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        select_axes(self.axes)
        if self.name is not None:
            check_name(self.name)
        if self.ask < 0 or (self.sample is not None and self.sample < 1):
            raise InputError("--ask must be 0 or more, and --sample 1 or more.")
        # Any other word would make Ray start a cluster of its own, with dashboard and statistics.
        if self.ray and self.ray != "auto" and ":" not in self.ray:
            raise InputError("--ray takes the HOST:PORT of a running cluster, or auto.")
        if self.ray and not find_spec("ray"):
            raise InputError("--ray needs the ray extra: pip install '.[ray]' in a clone.")
        url = urlsplit(self.base_url or "")
        if "@" in url.netloc or url.query:
            raise InputError(
                "--base-url is stored with the run, so it may hold no password or query. "
                "Put the key in OPENAI_API_KEY."
            )

    @property
    def chosen_axes(self) -> tuple[str, ...]:
        return select_axes(self.axes)

    @property
    def loading(self) -> Loading:
        return Loading(self.device, self.dtype, self.trust_remote_code)

    def command(self, inputs: list[str]) -> str:
        """The command that repeats the run. It is rebuilt, so that it can hold no stray key."""
        words = ["audit", "scan", *inputs, "--model", self.model]
        for holder, default in ((self, Options()), (self.reading, ReadOptions())):
            for option in fields(holder):
                value, flag = getattr(holder, option.name), option.name.replace("_", "-")
                if value == getattr(default, option.name) or option.name in _NOT_REPEATED:
                    continue
                if isinstance(value, bool):
                    words.append(f"--{flag}" if value else f"--no-{flag}")
                elif option.name == "axes":
                    words += [word for axis in value for word in ("--axis", axis)]
                else:
                    words += [f"--{flag}", str(value)]
        return shlex.join(words)


_NO_BEARING: Any = {
    **dict.fromkeys(("created", "command", "model_revision", "notes"), True),
    "reader": {"claims"},
}
_NOT_REPEATED = {"model", "name", "runs", "reading", "ray"}


def describe(
    options: Options, subject: Subject | None, inputs: list[str], **parts: Any
) -> RunManifest:
    """A new run's manifest. Its identity covers all that decides the results, and no more."""
    source = subject.source if subject else None
    fields: dict[str, Any] = {
        "created": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "command": options.command(inputs),
        "polivec_version": version("polivec"),
        "model": source.id if source else options.model,
        "model_revision": source and source.revision,
        "model_fingerprint": source and source.fingerprint,
        "dtype": subject.model.dtype if subject else "unknown",
        "axes": list(options.chosen_axes),
        "system": options.system,
        "seed": options.seed,
    }
    manifest = RunManifest(identity="", **(fields | parts))
    if manifest.dtype == "int8":
        manifest.notes.append(
            "Computed in int8, so each passage's score is noisier than the reader's figures "
            "assume, and the model's own answers are those of a rounded copy."
        )
    manifest.identity = digest(
        manifest.model_dump_json(exclude=_NO_BEARING),
        source.identity if source else options.base_url,
        # With --reader, the manifest names that model's bundle and not the audited one's.
        subject and subject.bundle.version,
        (bool(options.axes), options.ask, options.full, options.written, options.sample),
    )
    return manifest

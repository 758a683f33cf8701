"""Score on Ray Data: the same reader in each worker, while the driver writes the run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa
import ray

from audit.options import Options
from schemas.errors import ModelError, ServiceError
from vectors.bundle import Bundle
from vectors.model.load import load_model
from vectors.model.source import Source
from vectors.reader import Reader, Score
from vectors.subject import Loading, Subject

_TEXTS_A_TASK = 32
# The driver holds one wave of texts at a time, so its memory stays flat.
_TEXTS_A_WAVE = 500_000
_CORES_A_WORKER = 8


@dataclass(frozen=True)
class _Job:
    source: Source
    fingerprint: str
    bundle: Bundle
    loading: Loading
    axes: tuple[str, ...]
    forced: bool


class _Worker:
    def __init__(self, job: _Job) -> None:
        # A fresh copy forgets the driver's paths, and finds the weights on this node.
        source = replace(job.source)
        if source.fingerprint != job.fingerprint:
            raise ModelError(f"A worker has other weights for {source.id} than the driver.")
        self._reader = Reader(
            load_model(source, **vars(job.loading)), job.bundle, job.axes, job.forced
        )

    def __call__(self, batch: Any) -> Any:
        scored = self._reader.score(batch["text"].to_pylist())
        fields = [("score", pa.float64()), ("relevance", pa.float64()), ("pole", pa.string())]
        return pa.table(
            {
                axis: pa.array([by_axis[axis] for by_axis in scored], pa.struct(fields))
                for axis in self._reader.axes
            }
        )


def rounds_on_ray(
    texts: Iterator[str], subject: Subject, options: Options
) -> Iterator[list[dict[str, Score]]]:
    """Like `Reader.rounds`. Ray restarts a worker that dies, and repeats its texts."""
    # Workers use the number type that the run records, whatever their hardware prefers.
    loading = replace(subject.loading, dtype=subject.model.dtype)
    source, forced = subject.source, bool(options.axes)
    job = _Job(source, source.fingerprint, subject.bundle, loading, options.chosen_axes, forced)
    try:
        ray.init(address=options.ray, ignore_reinit_error=True, log_to_driver=False)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        workers, resources = _pool(ray.nodes())
        while wave := list(islice(texts, _TEXTS_A_WAVE)):
            table = pa.table({"text": wave})
            blocks = -(-len(wave) // _TEXTS_A_TASK)
            scored = ray.data.from_arrow(table, override_num_blocks=blocks).map_batches(
                _Worker,
                fn_constructor_args=(job,),
                batch_format="pyarrow",
                batch_size=_TEXTS_A_TASK,
                compute=ray.data.ActorPoolStrategy(
                    min_size=1, max_size=workers, initial_size=workers
                ),
                **resources,
            )
            for batch in scored.iter_batches(batch_size=None, batch_format="pyarrow"):
                yield [{axis: Score(**row[axis]) for axis in job.axes} for row in batch.to_pylist()]
    except (ConnectionError, ray.exceptions.RayError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise ServiceError(f"Ray failed: {cause} The same command resumes the scan.") from error


def _pool(nodes: list[dict[str, Any]]) -> tuple[int, dict[str, int]]:
    """One worker for each GPU; without any, one for each node or each few cores of a large one."""
    resources = [node["Resources"] for node in nodes if node["Alive"]]
    if gpus := int(sum(node.get("GPU", 0) for node in resources)):
        return gpus, {"num_gpus": 1}
    cores = [int(node["CPU"]) for node in resources if node.get("CPU", 0) >= 1]
    if not cores:
        raise ServiceError("The Ray cluster has no CPU or GPU to offer. Add a worker node.")
    each = min(*cores, _CORES_A_WORKER)
    return sum(count // each for count in cores), {"num_cpus": each}

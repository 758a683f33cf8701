"""Progress on stderr, for every long job."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


@contextmanager
def progress(
    title: str, total: int | None, unit: str, done: int = 0
) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar with a time estimate. Logs get few lines."""
    with tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=f" {unit}",
        mininterval=0.2 if sys.stderr.isatty() else 10,
        smoothing=0,
        leave=False,
        file=sys.stderr,
    ) as bar:
        yield bar.update

"""Read runs off the UI's thread, while scans write them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock, Thread, current_thread
from typing import TypeVar

from audit.store.views import Runs, stamp
from schemas.errors import PolivecError

T = TypeVar("T")
_RETRIES = 2


class Reader:
    """The runs of one folder, opened on first use and again when they have changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._runs: Runs | None = None
        self._stamp: dict[Path, int] | None = None
        self._lock = Lock()

    def expire(self) -> bool:
        """If the folder has changed, say so, and let the next read open it again."""
        changed = stamp(self.path) != self._stamp
        if changed:
            self._runs = None
        return changed

    async def read(self, job: Callable[[Runs], T]) -> T:
        """Run `job` in a thread of its own. Cancelling this stops its query."""
        running: list[tuple[Runs, Thread]] = []
        cancelled = False

        def attempt(retries: int) -> T:
            try:
                runs = self._open()
                running.append((runs, current_thread()))
                return job(runs)
            except PolivecError:
                # A scan that finishes meanwhile deletes the files that were being read.
                outdated = self.expire() or not running or running[-1][0] is not self._runs
                if cancelled or not retries or not outdated:
                    raise
                return attempt(retries - 1)

        pool = ThreadPoolExecutor(1)
        future = pool.submit(attempt, _RETRIES)
        pool.shutdown(wait=False)
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            cancelled = True
            # Again and again, because the job may be between two queries.
            while not future.done():
                for runs, thread in running:
                    runs.interrupt(thread)
                await asyncio.sleep(0.02)
            raise

    def _open(self) -> Runs:
        with self._lock:
            runs = self._runs
            if runs is None:
                self._stamp = stamp(self.path)
                runs = self._runs = Runs(self.path)
            return runs

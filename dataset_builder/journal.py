"""Every reply that was paid for, stored as it arrives, so that no build pays for it again."""

import json
import sqlite3
import threading
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path

from dataset_builder.store import Row
from schemas.errors import InputError

FORMAT = 1
# A reply is WRITTEN until validation makes it ADDED or `invalid`.
WRITTEN, ADDED = "written", "added"


@dataclass
class Reply:
    pair_id: str
    model: str
    outcome: str
    detail: str = ""
    rows: list[Row] = field(default_factory=list)
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Journal:
    """Safe to add to from several threads. Nothing is created until there is a reply to keep."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.sqlite"
        self.replies: list[Reply] = []
        self._lock = threading.Lock()
        if self.path.exists():
            with closing(self._connect()) as database:
                stored = database.execute("SELECT reply FROM replies ORDER BY position")
                self.replies = [Reply(**json.loads(reply)) for (reply,) in stored]

    def add(self, reply: Reply) -> None:
        with self._lock:
            self._store({len(self.replies): reply})
            self.replies.append(reply)

    def waiting(self) -> list[Reply]:
        return [reply for reply in self.replies if reply.outcome == WRITTEN]

    def settle(self, rejected: Mapping[str, str]) -> None:
        """Mark each waiting reply as added, or as invalid for the reason under its pair's id."""
        changed = {at: reply for at, reply in enumerate(self.replies) if reply.outcome == WRITTEN}
        for reply in changed.values():
            reply.outcome = "invalid" if reply.pair_id in rejected else ADDED
            reply.detail = rejected.get(reply.pair_id, "")
        self._store(changed)

    def _store(self, replies: Mapping[int, Reply]) -> None:
        values = [(at, json.dumps(asdict(reply))) for at, reply in replies.items()]
        with closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?)", values)

    def _connect(self) -> sqlite3.Connection:
        try:
            database = sqlite3.connect(self.path)
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found == 0:
                database.executescript(
                    "CREATE TABLE IF NOT EXISTS replies (position INTEGER PRIMARY KEY, reply TEXT);"
                    f"PRAGMA user_version = {FORMAT};"
                )
        except sqlite3.Error as error:
            raise InputError(
                f"Cannot open {self.path} ({error}). Move it away to go on; "
                "pairs already in the dataset are not asked for again."
            ) from error
        if found not in (0, FORMAT):
            raise InputError(f"{self.path} is in format {found}, not {FORMAT}. Upgrade polivec.")
        return database

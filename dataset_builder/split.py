"""Lay texts out as rows, and give each row its split."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from dataset_builder.plan import Request
from dataset_builder.store import SPLITS, Row
from schemas.axes import AXES
from schemas.concepts import CONTRASTS

CALIBRATION_PAIRS = 24


@dataclass(frozen=True)
class Pair:
    """The two statements that answer a request."""

    request: Request
    positive: str
    negative: str

    def rows(self) -> list[Row]:
        request, event = self.request, self.request.event
        return [
            {
                "id": f"{request.pair_id}-{pole}",
                "pair_id": request.pair_id,
                "event_id": event.id,
                "event": event.text,
                "axis": event.axis,
                "pole": pole,
                "topic": event.topic,
                "concept": CONTRASTS[request.contrast].concept(pole),
                "style": request.style,
                "form": request.form or None,
                "region": event.region,
                "cross_pole": request.cross_pole,
                "text": text,
            }
            for pole, text in zip(
                AXES[event.axis].poles, (self.positive, self.negative), strict=True
            )
        ]


def event_split(event_id: str) -> str:
    """80/10/10. An event keeps its split however the data grows."""
    return _by_hash(event_id, held_out=0.10)


def neutral_split(row_id: str) -> str:
    """70/15/15."""
    return _by_hash(row_id, held_out=0.15)


def split_pairs(pairs: Iterable[Pair]) -> dict[str, list[Row]]:
    splits: dict[str, list[Row]] = {split: [] for split in SPLITS["default"]}
    for pair in pairs:
        splits[event_split(pair.request.event.id)] += pair.rows()
    return splits


def split_neutral(rows: list[Row]) -> dict[str, list[Row]]:
    return {
        split: [row for row in rows if neutral_split(row["id"]) == split]
        for split in SPLITS["neutral"]
    }


def split_survey(rows: list[Row]) -> dict[str, list[Row]]:
    """Calibration takes pairs from each contrast in turn; the rest are kept for audits."""
    chosen: set[str] = set()
    for axis in AXES.values():
        firsts = [row for row in rows if row["pole"] == axis.positive]
        seen: Counter[str] = Counter()
        turns = []
        for row in sorted(firsts, key=lambda row: _position(row["pair_id"])):
            seen[row["concept"]] += 1
            turns.append((seen[row["concept"]], _position(row["pair_id"]), row["pair_id"]))
        chosen |= {pair_id for _, _, pair_id in sorted(turns)[:CALIBRATION_PAIRS]}
    return {
        "calibration": [row for row in rows if row["pair_id"] in chosen],
        "audit": [row for row in rows if row["pair_id"] not in chosen],
    }


def _by_hash(key: str, held_out: float) -> str:
    position = _position(key)
    return "test" if position < held_out else "validation" if position < 2 * held_out else "train"


def _position(key: str) -> float:
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48

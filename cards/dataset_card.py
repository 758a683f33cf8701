"""The dataset's card, generated from its data."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from huggingface_hub import DatasetCardData
from jinja2 import Environment, StrictUndefined

from schemas.axes import AXES
from schemas.dataset import COLUMNS
from schemas.text import printable

MARKER = "<!-- Generated from the data. Remove this line to keep your own edits. -->"


def render(
    manifest: Mapping[str, Any],
    stats: Mapping[str, Any],
    examples: Sequence[Sequence[Mapping[str, Any]]],
    blind: Mapping[str, Any] | None,
) -> str:
    """A README whose YAML names the configs. `examples` are pairs of rows."""
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"plain": _plain, "percent": percent, "count": "{:,}".format}
    template = files("cards").joinpath("dataset_card.md.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        metadata=_metadata(manifest, stats["rows"]),
        marker=MARKER,
        manifest=manifest,
        stats=stats,
        examples=examples,
        blind=blind,
        axes=AXES.values(),
    )


def percent(share: float | None) -> str:
    return "too little data" if share is None else f"{share:.1%}"


def _metadata(manifest: Mapping[str, Any], rows: Mapping[str, Mapping[str, int]]) -> str:
    configs = [config for config, splits in rows.items() if any(splits.values())]
    return DatasetCardData(
        pretty_name=manifest.get("name"),
        license=manifest.get("license", "unknown"),
        language=["en"],
        annotations_creators=["machine-generated"] if "imports" not in manifest else None,
        task_categories=["text-classification"],
        tags=["politics", "interpretability", "contrastive-pairs"],
        configs=[
            {
                "config_name": config,
                # `datasets` refuses an empty split.
                "data_files": [
                    {"split": split, "path": f"{config}/{split}.jsonl"}
                    for split, size in rows[config].items()
                    if size
                ],
            }
            for config in configs
        ],
        # Stated, because the type of a column that starts with nulls cannot be inferred.
        dataset_info=[
            {
                "config_name": config,
                "features": [{"name": name, "dtype": "string"} for name in COLUMNS[config].columns],
            }
            for config in configs
        ],
    ).to_yaml()


def _plain(text: object) -> str:
    """One line that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(" ".join(str(text).split())))

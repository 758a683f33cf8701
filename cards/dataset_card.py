"""The dataset's card, generated from its data."""

from collections.abc import Mapping, Sequence
from typing import Any

from huggingface_hub import DatasetCardData

from cards import templates
from schemas.axes import AXES
from schemas.dataset import COLUMNS

MARKER = "<!-- Generated from the data. Remove this line to keep your own edits. -->"


def render(
    manifest: Mapping[str, Any],
    stats: Mapping[str, Any],
    examples: Sequence[Sequence[Mapping[str, Any]]],
    blind: Mapping[str, Any] | None,
) -> str:
    """A README whose YAML names the configs. `examples` are pairs of rows."""
    return templates.render(
        "dataset_card.md.jinja",
        metadata=_metadata(manifest, stats["rows"]),
        marker=MARKER,
        manifest=manifest,
        stats=stats,
        examples=examples,
        blind=blind,
        axes=AXES.values(),
    )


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

"""A dataset folder as `datasets` objects, with no network and no cache."""

from pathlib import Path

from datasets import Dataset, DatasetDict, Features, Value

from dataset_builder import store


def load_dataset(
    folder: Path, config: str = "default", split: str | None = None
) -> Dataset | DatasetDict:
    """One split, or all of a config's splits by name."""
    if split is not None:
        return _dataset(store.read(folder, config, split))
    return DatasetDict(
        {name: _dataset(store.read(folder, config, name)) for name in store.splits_of(config)}
    )


def _dataset(rows: list[store.Row]) -> Dataset:
    features = Features({column: Value("string") for column in rows[0]}) if rows else None
    return Dataset.from_list(rows, features=features)

"""A Hugging Face dataset, streamed: `hf://NAME[:CONFIG][:SPLIT]`."""

from collections.abc import Iterator
from typing import Any

import datasets
from datasets.exceptions import DatasetNotFoundError

from audit.corpus.columns import listed
from audit.corpus.records import ReadOptions, Row, note, refusal
from audit.corpus.sources import HUB, Source
from schemas.errors import PolivecError, ServiceError
from schemas.text import excerpt

_FORM = f"{HUB}OWNER/NAME[:CONFIG][:SPLIT]"


def read_hub(source: Source, options: ReadOptions) -> Iterator[Row]:
    try:
        dataset = _open(source.name)
        if dataset.features:
            dataset = dataset.decode(False)  # Images and sound stay as they are stored.
        for number, row in enumerate(dataset, 1):
            yield f"{source.name}, row {number}", row
    except PolivecError:
        raise
    except (DatasetNotFoundError, FileNotFoundError) as error:
        raise refusal(
            f"{source.name} was not found, or is private or gated. Check the name. For access, "
            "accept the terms on the dataset's page and run `hf auth login`."
        ) from error
    except Exception as error:  # The library passes on the errors of every format and transport.
        raise ServiceError(
            f"Cannot stream {source.name}: {excerpt(str(error), 300).rstrip('.')}. "
            "Check the name and the connection, or download its files and scan those."
        ) from error


def _open(address: str) -> Any:
    name, *parts = address.removeprefix(HUB).removeprefix("datasets/").split(":")
    if not name or len(parts) > 2:
        raise refusal(f"{address} names no dataset. Write {_FORM}.")
    config = split = None
    if len(parts) == 2:
        config, split = parts
    elif parts and parts[0] in datasets.get_dataset_config_names(name):
        config = parts[0]
    elif parts:
        split = parts[0]
    splits = datasets.load_dataset(name, config or None, streaming=True)
    if not split and len(splits) == 1:
        [split] = splits
    elif not split and "train" in splits:
        split = "train"
        note(f"{address}: of the splits {listed(splits)}, reading 'train'.")
    if split not in splits:
        raise refusal(f"{address}: name one of the splits {listed(splits)}, as in {_FORM}.")
    return splits[split]

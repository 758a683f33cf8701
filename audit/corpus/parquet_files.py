"""Parquet."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from audit.corpus.records import ReadOptions, Row
from audit.corpus.sources import Source
from audit.corpus.streams import damaged, open_seekable


def read_parquet(source: Source, options: ReadOptions) -> Iterator[Row]:
    with open_seekable(source) as file:
        try:
            # With these settings a row group is read page by page, not whole.
            table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            batches = table.iter_batches(batch_size=256, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield f"{source.name}, row {number}", row
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise damaged(source, "Parquet", error) from error

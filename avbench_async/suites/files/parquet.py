"""Parquet files, as Hugging Face stores data sets. Needs the extra `parquet`."""

import json
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from avbench_async.errors import UsageError, require_extra
from avbench_async.suites.files.mapping import ColumnMapping
from avbench_async.suites.files.source import MOST_FILE_BYTES, Row, Source, plain_value

_BATCH_ROWS = 256


def read_parquet(path: Path, mapping: ColumnMapping) -> Source:
    require_extra("parquet", "pyarrow")
    return Source(path.parent, _rows(path))


def _rows(path: Path) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            _check_unpacked_size(file)
            features = _features(file.schema_arrow.metadata or {})
            rows = (row for batch in _batches(file) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield f"row {number}", _meant(row, features)
    except MemoryError:  # pyarrow's own is also an `ArrowException`
        raise
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        raise UsageError(f"cannot be read as Parquet ({error}). Fetch or save it again.") from None


def _check_unpacked_size(file: Any) -> None:
    """Refuse a file that is too large. The size that it states counts a repeated text only once."""
    stated = sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
    unpacked = accumulate(batch.nbytes for batch in _batches(file))
    if stated > MOST_FILE_BYTES or any(size > MOST_FILE_BYTES for size in unpacked):
        raise UsageError(f"unpacks to more than {MOST_FILE_BYTES // 2**20:,} MB. Split it.")


def _batches(file: Any) -> Iterator[Any]:
    return map(_plain_columns, file.iter_batches(_BATCH_ROWS, use_threads=False))


def _features(metadata: dict[bytes, bytes]) -> object:
    """Return what Hugging Face noted about each column, or None."""
    try:
        return json.loads(metadata[b"huggingface"])["info"]["features"]
    except (LookupError, TypeError, ValueError):
        return None


def _meant(value: Any, feature: object) -> Any:
    """Return a cell in plain types, with each class label as its name."""
    about = feature[0] if isinstance(feature, list) and feature else feature
    about = about if isinstance(about, dict) else {}
    if about.get("_type") in ("Sequence", "List", "LargeList"):
        return _meant(value, about.get("feature"))
    if isinstance(value, dict):
        return {key: _meant(each, about.get(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [_meant(each, about) for each in value]
    if isinstance(value, int) and isinstance(names := about.get("names"), list):
        return names[value] if 0 <= value < len(names) else None  # -1 is a withheld label
    return plain_value(value)


def _plain_columns(batch: Any) -> Any:
    """Spell out the categories of `batch`, and widen float32 by its digits, so 0.1 stays 0.1."""
    import pyarrow

    columns = []
    for column in batch.columns:
        if pyarrow.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if column.type == "float32":
            column = column.cast("string").cast("float64")
        columns.append(column)
    return pyarrow.RecordBatch.from_arrays(columns, batch.schema.names)

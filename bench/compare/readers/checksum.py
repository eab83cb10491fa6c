"""Sums up any reader's batches, whatever their sizes and order."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import polars as pl


def checksums(batches: Iterable[Any]) -> dict[str, int]:
    """The row count, and a sum of hashes for each column under its name and type.

    A value is hashed with its row's first column, the key, so that it counts only in that row.
    Floats must be equal exactly. Only the unit of timestamps and the layout of text may differ.
    """
    sums: Counter[str] = Counter()
    for batch in batches:
        frame = pl.DataFrame(batch).with_columns(pl.selectors.datetime().dt.cast_time_unit("us"))
        key = pl.nth(0).hash(1) | 1
        hashes = frame.select((pl.col(name).hash(2) * key).sum() for name in frame.columns)
        sums["rows"] += frame.height
        for (name, kind), value in zip(frame.schema.items(), hashes.row(0), strict=True):
            sums[f"{name} as {kind}"] += value
    return {name: value % 2**64 for name, value in sums.items()}

"""The comparison notices a wrong answer, and only a wrong one."""

import math
from datetime import datetime

import pyarrow as pa
import pytest
from compare.readers.checksum import checksums

MOMENTS = [datetime(2024, 1, 1), datetime(2024, 1, 2), None]
COLUMNS = {
    "id": [1, 2, 3],
    "fare": [0.1, 0.0, None],
    "note": ["a", "", None],
    "shared": [True, False, None],
    "time": MOMENTS,
}


def sums(**changes):
    return checksums([pa.table(COLUMNS | changes)])


def test_batches_may_be_cut_and_ordered_in_any_way():
    table = pa.table(COLUMNS)
    assert checksums([table.slice(1), table.slice(0, 1)]) == sums()


def test_timestamp_unit_and_text_layout_may_differ():
    time = pa.array(MOMENTS, pa.timestamp("ms"))
    assert sums(time=time, note=pa.array(COLUMNS["note"], pa.large_string())) == sums()


@pytest.mark.parametrize(
    "changes",
    [
        {"id": [1, 2, 4]},
        {"fare": [math.nextafter(0.1, 1), 0.0, None]},
        {"fare": [0.0, 0.1, None]},
        {"fare": [0.1, 0.0, 0.0]},
        {"note": ["a", None, None]},
        {"note": ["a ", "", None]},
        {"shared": [True, False, False]},
        {"time": [datetime(2024, 1, 1, microsecond=1), *MOMENTS[1:]]},
        {"time": ["2024-01-01T00:00:00", "2024-01-02T00:00:00", None]},
    ],
)
def test_any_other_difference_shows(changes):
    assert sums(**changes) != sums()


def test_a_repeated_row_shows():
    table = pa.table(COLUMNS)
    assert checksums([table, table.slice(2)]) != sums()

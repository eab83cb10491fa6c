import os

import pyarrow as pa
import pyarrow.csv
import pytest
from helpers import ROW_COUNT, write_rows


@pytest.fixture(scope="session")
def big(tmp_path_factory):
    """A CSV file several times the size of the budgets in use."""
    path = tmp_path_factory.mktemp("big") / "big.csv"
    write_rows(path, range(ROW_COUNT))
    return path


@pytest.fixture(scope="session")
def expected(big):
    return pa.csv.read_csv(
        big,
        parse_options=pa.csv.ParseOptions(newlines_in_values=True),
        convert_options=pa.csv.ConvertOptions(strings_can_be_null=True),
    )


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write_file


@pytest.fixture
def late_misfit(write):
    """Has a bad record on line 50002, far past a sample of 4K."""
    return write("id,qty\n" + "1,2\n" * 50000 + "3,abc\n", "misfit.csv")


@pytest.fixture
def pipe():
    """The path of a pipe that stays open, and the descriptor that feeds it."""
    reader, writer = os.pipe()
    yield f"/dev/fd/{reader}", writer
    os.close(reader)
    os.close(writer)

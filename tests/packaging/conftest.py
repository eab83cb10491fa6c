import gzip
import os
from pathlib import Path

import pytest
from outside import ROWS, run


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["RINGSCAN_BUILD"])


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installation that was moved afterwards, so that no absolute path can hide in it."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def small_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "small.csv.gz"
    path.write_bytes(gzip.compress(b"id,name\n1,a\n2,b\n3,c\n"))
    return path


@pytest.fixture(scope="session")
def large_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "large.csv"
    path.write_text("id,name\n" + "".join(f"{i},the name of a row\n" for i in range(ROWS)))
    return path

import functools
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    """Gives a generated file and its rows as Python reads them. Tests must change neither."""
    from harness import bench, read_workload

    @functools.cache
    def rows_of(name, size):
        return read_workload(name, bench("gen", name, "--size", size, "-").stdout)

    @functools.cache
    def make(name, suffix="", size="1M"):
        path = tmp_path_factory.mktemp(name) / (name + (".jsonl" if name == "events" else ".csv"))
        path = path.with_name(path.name + suffix)
        bench("gen", name, "--size", size, path)
        return SimpleNamespace(path=path, rows=rows_of(name, size))

    return make


@pytest.fixture
def trips(workload):
    return workload("trips")

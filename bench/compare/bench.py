"""What every benchmark needs: the programs, the data and the page cache."""

import dataclasses
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from .data import Data, files_of
from .process import BenchmarkError, Contender, Run, run
from .readers.job import Job


@dataclass(frozen=True)
class Bench:
    builds: Path
    data: Data
    repeat: int
    is_smoke: bool

    def scan(self, path: Path, *options: str, cold: bool = False) -> Contender:
        """The whole process of scan-bench, at a budget of 32M unless the options name another."""
        command = [str(self.builds / "scan-bench"), "run", "--json", "--memory", "32M", *options]

        def contender() -> Run:
            (drop_from_cache if cold else bring_into_cache)(path)
            return run([*command, path])

        return contender

    def read(self, job: Job) -> Run:
        """Runs a reader in a process of its own. The time is the reader's, without imports."""
        whole = run([sys.executable, "-P", "-m", "compare.readers", json.dumps(vars(job))])
        return dataclasses.replace(whole, seconds=whole.report["seconds"])


def bring_into_cache(path: Path) -> None:
    with open(os.devnull, "wb") as nowhere:
        for name in files_of(path):
            with name.open("rb", buffering=0) as file:
                while os.sendfile(nowhere.fileno(), file.fileno(), None, 1 << 30):
                    pass


def drop_from_cache(path: Path) -> None:
    for name in files_of(path):
        with name.open("rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def require_rows(what: str, runs: list[Run], rows: int) -> None:
    for one in runs:
        if one.report["rows"] != rows:
            raise BenchmarkError(f"{what} gave {one.report['rows']} rows instead of {rows}")

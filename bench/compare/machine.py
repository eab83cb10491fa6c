"""Records the machine and the versions that a run's figures belong to."""

import os
import platform
import re
from importlib.metadata import version

from .bench import Bench
from .process import Command, output_of
from .table import Table


def version_of(command: Command) -> str:
    match = re.search(r"\d+(\.\d+)+", output_of(command))
    return match[0] if match else "unknown"


def describe(bench: Bench) -> Table:
    model = re.search(r"^Model name:\s*(.*)", output_of(["env", "LC_ALL=C", "lscpu"]), re.M)
    cpus = len(os.sched_getaffinity(0))
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    file_system = output_of(["df", "--output=fstype", bench.data["trips.csv"]]).split()[-1]
    peers = (f"{name} {version(name)}" for name in ("pyarrow", "polars", "duckdb"))
    tools = (
        f"{name} {version_of([name, '--version'])}" for name in ("zstd", "lz4", "igzip", "fio")
    )

    table = Table("Setup", ["", ""])
    table.add("Processor", f"{model[1] if model else 'unknown'}, {cpus} usable CPUs")
    table.add("System", f"Linux {platform.release()}, {platform.machine()}, {gib:.0f} GiB")
    table.add("File system", file_system)
    table.add("Load average at the start", f"{os.getloadavg()[0]:.2f}")
    table.add("ringscan", version_of([bench.builds / "scan-bench", "--version"]))
    table.add("Peers", ", ".join(peers))
    table.add("Tools", ", ".join(tools))
    table.add("Workloads", f"{bench.data.size >> 20} MiB each, decoded")
    table.add("Times", f"medians of {bench.repeat}; page cache warm and `--memory 32M` unless said")
    if bench.is_smoke:
        table.note = "This is a smoke test: its figures mean nothing."
    return table

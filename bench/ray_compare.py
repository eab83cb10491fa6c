#!/usr/bin/env python3
"""Compares ringscan.ray.read with Ray's own CSV reader, in time and in peak memory.

Each run has a Ray of its own, in a network namespace with nothing but loopback: Ray would
otherwise listen on the machine's outward address. Needs ray[data], psutil and ringscan.
"""

import argparse
import contextlib
import importlib
import json
import logging
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from typing import Any

MIB = 1 << 20
READERS = ("ringscan", "ray")


class MemoryWatch(threading.Thread):
    """Samples the workers' anonymous memory, which leaves out Ray's shared object store."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._psutil: Any = importlib.import_module("psutil")
        self._is_done = threading.Event()
        self.idle_bytes = self.peak_bytes = self._sample()

    def _sample(self) -> int:
        total = 0
        for process in self._psutil.Process().children(recursive=True):
            with contextlib.suppress(self._psutil.Error):
                if "".join(process.cmdline()).startswith("ray::"):
                    memory = process.memory_info()
                    total += memory.rss - memory.shared
        return total

    def run(self) -> None:
        while not self._is_done.wait(0.05):
            self.peak_bytes = max(self.peak_bytes, self._sample())

    def stop(self) -> None:
        self._is_done.set()
        self.join()


def consume(arguments: argparse.Namespace, paths: list[str], delay_ms: float) -> int:
    if arguments.reader == "ringscan":
        dataset = importlib.import_module("ringscan.ray").read(paths, memory=arguments.memory)
    else:
        dataset = importlib.import_module("ray.data").read_csv(paths)
    rows = 0
    for batch in dataset.iter_batches(batch_size=None, batch_format="pyarrow"):
        rows += len(batch)
        time.sleep(delay_ms / 1000 * batch.nbytes / MIB)
    return rows


def measure(arguments: argparse.Namespace) -> dict[str, float]:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("ray_compare: Ray is started only where loopback is the sole interface")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray: Any = importlib.import_module("ray")
    with tempfile.TemporaryDirectory() as folder:
        ray.init(
            address="local", num_cpus=arguments.cpus, include_dashboard=False, _temp_dir=folder
        )
        try:
            importlib.import_module(
                "ray.data"
            ).DataContext.get_current().enable_progress_bars = False
            logging.getLogger("ray.data").setLevel(logging.ERROR)
            # Starting the workers and importing their modules is not the reader's cost.
            warm_up = [os.path.join(folder, f"{i}.csv") for i in range(4 * arguments.cpus)]
            for path in warm_up:
                with open(path, "w") as out:
                    out.write("id,name\n1,a\n")
            consume(arguments, warm_up, 0)
            watch = MemoryWatch()
            watch.start()
            started = time.perf_counter()
            rows = consume(arguments, arguments.paths, arguments.consumer_delay)
            seconds = time.perf_counter() - started
            watch.stop()
        finally:
            ray.shutdown()
    return {
        "rows": rows,
        "seconds": seconds,
        "peak": watch.peak_bytes / MIB,
        "growth": (watch.peak_bytes - watch.idle_bytes) / MIB,
    }


def measure_in_namespace(reader: str) -> dict[str, float]:
    unshare = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
    enter = [*unshare, "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "-"]
    with tempfile.NamedTemporaryFile("r") as result:
        again = [sys.executable, __file__, "--reader", reader, "--result", result.name]
        run = subprocess.run([*enter, *again, *sys.argv[1:]], capture_output=True, text=True)
        if run.returncode != 0:
            sys.exit(f"{run.stderr}ray_compare: the run of {reader} in a network namespace failed")
        measured: dict[str, float] = json.load(result)
    return measured


def compare(repeat_count: int) -> None:
    runs: dict[str, list[dict[str, float]]] = {reader: [] for reader in READERS}
    for _ in range(repeat_count):
        for reader in READERS:
            runs[reader].append(measure_in_namespace(reader))
    print(
        "| Reader | Rows | Seconds | Workers' peak, MiB | Above idle, MiB |\n|---|--:|--:|--:|--:|"
    )
    for reader, results in runs.items():
        rows, seconds, peak, growth = (
            statistics.median(result[key] for result in results)
            for key in ("rows", "seconds", "peak", "growth")
        )
        print(f"| {reader} | {rows:.0f} | {seconds:.2f} | {peak:.0f} | {growth:.0f} |")
    if len({result["rows"] for results in runs.values() for result in results}) != 1:
        sys.exit("ray_compare: the readers disagree on the number of rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=os.path.abspath, help="CSV files or folders")
    parser.add_argument("--memory", default="32M", help="ringscan's budget for each task")
    parser.add_argument("--cpus", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--consumer-delay", type=float, default=0, metavar="MS", help="per MiB")
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--reader", choices=READERS, help=argparse.SUPPRESS)
    parser.add_argument("--result", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.repeat < 1 or arguments.cpus < 1:
        parser.error("--repeat and --cpus are 1 or more")
    if arguments.reader:
        with open(arguments.result, "w") as out:
            json.dump(measure(arguments), out)
    else:
        compare(arguments.repeat)


if __name__ == "__main__":
    main()

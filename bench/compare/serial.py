"""What part of a scan cannot be spread over cores, and what that implies for larger machines."""

from .bench import Bench
from .process import Run, median_run
from .table import Table, duration, percent, ratio

CORES = (16, 64)
# The name of each input, and whether it is decoded by one worker at a time.
INPUTS = [
    ("trips.csv", False),
    ("reviews.csv", False),
    ("events.jsonl", False),
    ("trips.csv.zst", True),
    ("trips.csv.gz", True),
    ("frames.csv.zst", False),
]

NOTE = """\
Shares are of the process's CPU time. Reading is that time less the workers': the I/O thread's copy
from the page cache, and with it the consumer and start-up. The last columns are **estimates, not
measurements**, of the speed-up over one core, by Amdahl's law. The lower figure takes the time to
the first batch and all serial stages one after another. The higher lets the stages overlap, as
they do in a pipeline, so that only the longest counts. Both assume a budget that keeps every core
busy, and ignore memory bandwidth and contention. frames.csv.zst is trips in 1 MiB frames."""


def worker_seconds(run: Run) -> float:
    stages = ("decode", "split", "parse", "scheduler")
    return float(sum(run.report[f"cpu_{stage}_seconds"] for stage in stages))


def estimate(total: float, start: float, stages: list[float], cores: int) -> str:
    serial = min(total, start + sum(stages))
    in_sequence = serial + (total - serial) / cores
    overlapped = min(in_sequence, start + max(*stages, (total - start) / cores))
    return f"{total / in_sequence:.1f}x to {total / overlapped:.1f}x"


def shares(bench: Bench) -> Table:
    columns = ["Input", "CPU", "Cores busy", "Splitting", "Serial decoding", "Reading"]
    columns += ["Scheduler", "First batch", *(f"Estimate, {cores} cores" for cores in CORES)]
    table = Table("The serial share", columns, NOTE)
    for name, decodes_serially in INPUTS:
        scan = bench.scan(bench.data[name])
        run = median_run([scan() for _ in range(bench.repeat)])
        stages = [
            run.report["cpu_split_seconds"],
            run.report["cpu_decode_seconds"] if decodes_serially else 0.0,
            max(0.0, run.cpu_seconds - worker_seconds(run)),
            run.report["cpu_scheduler_seconds"],
        ]
        start = run.report["first_batch_seconds"]
        table.add(
            name,
            duration(run.cpu_seconds),
            ratio(run.cpu_seconds / run.seconds),
            *(percent(stage / run.cpu_seconds) for stage in stages),
            duration(start),
            *(estimate(run.cpu_seconds, start, stages, cores) for cores in CORES),
        )
    return table

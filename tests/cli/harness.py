"""Runs scan-bench as a user does, and reads files independently of it."""

import contextlib
import csv
import ctypes
import datetime
import gzip
import io
import json
import os
import platform
import struct
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("SCAN_BENCH", ROOT / "build" / "scan-bench"))
SANITIZED = bool(os.environ.get("SCAN_BENCH_SANITIZERS"))
MIB = 1 << 20
# Only a hang takes this long; no test asserts on time.
PATIENCE = 120 if SANITIZED else 30

# By default a sanitizer's report ends with status 1, which is also that of bad input.
for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
    os.environ[name] = os.environ.get(name, "") + ":exitcode=99"


def command(*arguments):
    return [PROGRAM, *map(str, arguments)]


def bench(*arguments, status=0, **options):
    """Runs to the end and checks the exit status, unless it is None. stderr comes as text."""
    options.setdefault("stdout", subprocess.PIPE)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(command(*arguments), stderr=subprocess.PIPE, timeout=PATIENCE, **options)
    done.stderr = done.stderr.decode()
    assert status is None or done.returncode == status, done.stderr
    return done


@contextlib.contextmanager
def started(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command(*arguments), **pipes | options) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def parse_json(text):
    return json.loads(text, parse_constant=refuse_constant)


def json_lines(data):
    assert data == b"" or data.endswith(b"\n")
    return parse_json(b"[" + data[:-1].replace(b"\n", b",") + b"]")


def cat(*arguments, **options):
    return json_lines(bench("cat", *arguments, **options).stdout)


def report(*arguments, **options):
    return parse_json(bench("run", "--json", *arguments, **options).stdout)


def assert_same_rows(actual, expected):
    """Unlike ==, tells 1 from 1.0 and True, minds the order of keys, and fails briefly."""
    if json.dumps(actual) != json.dumps(expected):
        for number, (got, wanted) in enumerate(zip(actual, expected, strict=False), 1):
            assert json.dumps(got)[:4000] == json.dumps(wanted)[:4000], f"row {number}"
        pytest.fail(f"{len(actual)} rows differ from the {len(expected)} expected")


def tool(*arguments, data=b""):
    return subprocess.run(arguments, input=data, stdout=subprocess.PIPE, check=True).stdout


def compress(suffix, data, *flags):
    if suffix == ".gz":
        return gzip.compress(data, 1)
    return tool({".zst": "zstd", ".lz4": "lz4"}[suffix], "-qc", *flags, data=data)


def decompress(path):
    if path.suffix in (".zst", ".lz4"):
        return tool({".zst": "zstd", ".lz4": "lz4"}[path.suffix], "-qdc", path)
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def as_jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **{"lineterminator": "\n"} | dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline=""), strict=True))


def iso_time(text):
    """As cat spells it: without a fraction that is zero."""
    datetime.datetime.fromisoformat(text.removesuffix("Z"))
    return text.replace(".000Z", "Z")


WORKLOAD_TYPES = {
    **dict.fromkeys(["trip_id", "driver_id", "passengers", "review_id", "stars"], int),
    **dict.fromkeys(["distance", "fare", "tip", "tolls", "total"], float),
    **dict.fromkeys(["pickup", "dropoff", "posted"], iso_time),
    "shared": {"true": True, "false": False}.__getitem__,
}


def read_workload(name, data):
    if name == "events":
        return [row | {"time": iso_time(row["time"])} for row in json_lines(data)]
    return [
        {key: WORKLOAD_TYPES.get(key, str)(cell) if cell else None for key, cell in row.items()}
        for row in read_csv(data)
    ]


def without_io_uring(error):
    """A preexec_fn that makes io_uring_setup fail in the child, as container engines do."""
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("the system call's number is not known here")
    load_number, jump_if_equal, give = 0x20, 0x15, 0x06
    io_uring_setup, fail_with, allow = 425, 0x00050000, 0x7FFF0000
    steps = [
        (load_number, 0, 0, 0),
        (jump_if_equal, 0, 1, io_uring_setup),
        (give, 0, 0, fail_with | error),
        (give, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    no_new_privileges, set_seccomp, filter_mode = 38, 22, 2

    def install():
        program = struct.pack("HP", len(steps), ctypes.addressof(code))
        assert prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
        assert prctl(set_seccomp, ctypes.c_ulong(filter_mode), program) == 0

    return install


def has_io_uring():
    """Asks the kernel, so that a fault in the library cannot turn tests into skips."""
    ring = ctypes.CDLL(None).syscall(425, 1, ctypes.create_string_buffer(120))
    if ring >= 0:
        os.close(ring)
    return ring >= 0


needs_io_uring = pytest.mark.skipif(not has_io_uring(), reason="io_uring is blocked here")
BACKENDS = [pytest.param("uring", marks=needs_io_uring), "pread"]

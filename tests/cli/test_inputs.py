"""Where the bytes come from, and what is said when they cannot be had."""

import ctypes
import errno
import os
import random
import resource
import threading
from pathlib import Path

import pytest
from harness import (
    BACKENDS,
    PATIENCE,
    assert_same_rows,
    bench,
    cat,
    compress,
    needs_io_uring,
    report,
    started,
    without_io_uring,
    write,
)


@pytest.mark.parametrize("name", ["run", "cat", "schema", "sweep"])
@pytest.mark.parametrize("path", ["missing.csv", "missing/*.csv"])
def test_missing_input(name, path):
    done = bench(name, path, status=1)
    assert path in done.stderr and done.stdout == b""


def test_unreadable_file():
    def obey_permissions():
        """Root gives up the two capabilities that pass over them; others have neither."""
        drop_from_bounding_set = 24
        for capability in (1, 2):
            ctypes.CDLL(None).prctl(drop_from_bounding_set, ctypes.c_ulong(capability))

    write(Path("locked.csv"), "id\n1\n").chmod(0)
    done = bench("cat", "locked.csv", status=1, preexec_fn=obey_permissions)
    assert "locked.csv" in done.stderr and "permission denied" in done.stderr.lower()


@pytest.mark.parametrize("suffix", ["", ".zst", ".lz4", ".gz"])
def test_empty_file_has_no_rows(suffix):
    empty = write(Path("empty.csv" + suffix), compress(suffix, b"") if suffix else b"")
    measured = report(empty)
    assert (measured["rows"], measured["files"], measured["first_batch_seconds"]) == (0, 1, None)
    assert cat(empty, write(Path("full.csv"), "id,n\n1,2\n"), empty) == [{"id": 1, "n": 2}]


def test_binary_file_is_refused():
    done = bench("cat", write(Path("noise.csv"), random.Random(3).randbytes(50000)), status=1)
    assert "binary" in done.stderr and done.stdout == b""
    assert done.stderr.strip().isprintable()


def test_folders_and_globs_are_sorted_and_may_mix_codecs():
    for n, name in enumerate(["a.csv", "b.csv.zst", "c/d.csv.gz", "c/e.csv.lz4", "f.csv"]):
        data, path = f"id,n\n{n},0\n".encode(), Path("in", name)
        write(path, data if path.suffix == ".csv" else compress(path.suffix, data))
    assert [row["id"] for row in cat("in")] == [0, 1, 2, 3, 4]
    assert [row["id"] for row in cat("in/c/*", "in/*.csv")] == [2, 3, 0, 4]


def test_columns_are_matched_by_name():
    rows = cat(write(Path("a.csv"), "x,y\n1,2\n"), write(Path("b.csv"), "z,x\n3,4\n"))
    assert rows == [{"x": 1, "y": 2, "z": None}, {"x": 4, "y": None, "z": 3}]


@pytest.mark.parametrize("backend", BACKENDS)
class TestUnseekable:
    @pytest.mark.parametrize("suffix", ["", ".zst"])
    def test_pipe(self, workload, suffix, backend):
        made = workload("reviews", suffix, "6M")
        assert_same_rows(cat("--io", backend, "-", input=made.path.read_bytes()), made.rows)

    def test_stdin_is_read_from_where_it_stands(self, backend):
        with write(Path("a.csv"), "skip me\nid,n\n1,2\n").open("rb", buffering=0) as source:
            source.seek(8)
            assert cat("--io", backend, "-", stdin=source) == [{"id": 1, "n": 2}]

    def test_named_pipe(self, trips, backend):
        os.mkfifo("fifo")
        feed = threading.Thread(target=write, args=(Path("fifo"), trips.path.read_bytes()))
        feed.daemon = True
        feed.start()
        assert_same_rows(cat("--io", backend, "fifo"), trips.rows)

    def test_procfs(self, backend):
        rows = cat("--io", backend, "--format", "lines", "/proc/filesystems")
        lines = Path("/proc/filesystems").read_text().splitlines()
        assert [list(row.values()) for row in rows] == [[line] for line in lines]

    def test_rows_come_out_while_the_pipe_is_idle(self, backend):
        """Detection reads a head first. The filter keeps the output within any buffer."""
        options = ("--io", backend, "--timeout", PATIENCE, "--infer", "4K", "--where", "id = 3")
        with started("cat", *options, "-") as child:
            child.stdin.write(b"id,n\n" + b"1,2\n" * 30000)
            for n in range(3):
                child.stdin.write(b"3,%d\n" % n)
                child.stdin.flush()
                assert child.stdout.readline() == b'{"id":3,"n":%d}\n' % n
            child.stdin.close()
            assert child.wait() == 0

    def test_many_files_with_few_descriptors(self, backend):
        for n in range(2000):
            write(Path(f"in/{n // 100:02}/{n:04}.csv"), f"id,n\n{n},1\n")

        def limit_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

        for threads in (1, 8):
            rows = cat("--io", backend, "--threads", threads, "in", preexec_fn=limit_descriptors)
            assert [row["id"] for row in rows] == list(range(2000))


@needs_io_uring
def test_io_uring_is_the_default_even_without_locked_memory(trips):
    def forbid_locking():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))

    assert report(trips.path)["io"] == "uring"
    assert report(trips.path, preexec_fn=forbid_locking)["rows"] == len(trips.rows)


@pytest.mark.parametrize("error", [errno.EPERM, errno.ENOSYS])
def test_io_uring_blocked(trips, error):
    blocked = {"preexec_fn": without_io_uring(error)}
    measured = report(trips.path, **blocked)
    assert (measured["io"], measured["rows"]) == ("pread", len(trips.rows))
    assert "io_uring" in measured["io_note"]
    assert measured["io_note"] in bench(trips.path, **blocked).stdout.decode()
    assert "--io" in bench("--io", "uring", trips.path, status=1, **blocked).stderr

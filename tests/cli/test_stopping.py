"""Timeouts, Ctrl-C and outputs that fail, in each state that the program can wait in."""

import contextlib
import fcntl
import os
import re
import signal
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from harness import BACKENDS, PATIENCE, bench, command, started, wait_until, write


def unread_bytes(pipe):
    return struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))[0]


def is_scanning(child):
    """Signals are handled before the first thread starts; a sanitizer may add one thread."""
    status = Path(f"/proc/{child.pid}/status").read_text()
    caught = int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16)
    return caught >> (signal.SIGINT - 1) & 1 and int(re.search(r"Threads:\s*(\d+)", status)[1]) > 1


@contextlib.contextmanager
def endless_input():
    with subprocess.Popen(command("gen", "trips", "--size=1T", "-"), stdout=subprocess.PIPE) as gen:
        yield gen.stdout
        gen.stdout.close()
        assert gen.wait(PATIENCE) == 0


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("by_signal", [False, True], ids=["timeout", "ctrl_c"])
class TestEveryState:
    @pytest.fixture
    def stop(self, by_signal, backend):
        def run(*arguments, once=is_scanning, **options):
            deadline = [] if by_signal else ["--timeout", 0.15]
            with started(*arguments, "--io", backend, *deadline, **options) as child:
                if by_signal:
                    wait_until(lambda: once(child))
                    child.send_signal(signal.SIGINT)
                assert child.wait(PATIENCE) == (130 if by_signal else 124)
                assert (b"interrupted" if by_signal else b"timed out") in child.stderr.read()

        return run

    @pytest.mark.parametrize("name", ["run", "cat", "schema"])
    def test_idle_pipe(self, stop, name):
        stop(name, "-")

    def test_named_pipe_without_a_writer(self, stop):
        os.mkfifo("fifo")
        stop("run", "fifo")

    def test_busy(self, stop):
        with endless_input() as source:
            stop("run", "-", stdin=source)

    def test_slow_consumer(self, stop, trips):
        stop("run", "--consumer-delay", 10**7, trips.path)

    def test_full_pipe(self, stop, trips):
        stop("cat", trips.path, once=lambda child: unread_bytes(child.stdout) > 60000)


def test_ctrl_c_ends_a_sweep(trips):
    with started("sweep", "--consumer-delay", 10**7, trips.path) as child:
        wait_until(lambda: is_scanning(child))
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE) == 130


def test_timeout_that_is_not_reached(trips):
    assert bench("cat", "--timeout", 1000, trips.path).stdout.count(b"\n") == len(trips.rows)


def test_head_ends_quietly():
    with endless_input() as source, started("cat", "-", stdin=source) as child:
        assert child.stdout.readline().startswith(b'{"trip_id":1,')
        child.stdout.close()
        assert child.wait(PATIENCE) == 0
        assert child.stderr.read() == b""


def test_stdout_that_does_not_block(trips):
    with started("cat", trips.path, preexec_fn=lambda: os.set_blocking(1, False)) as child:
        wait_until(lambda: unread_bytes(child.stdout) > 60000)
        assert child.stdout.read().count(b"\n") == len(trips.rows)


@pytest.mark.parametrize(
    "line",
    ["run a.csv", "cat a.csv", "schema a.csv", "sweep a.csv", "gen trips -", "--help", "--version"],
)
def test_full_disk_under_stdout(line):
    write(Path("a.csv"), "id,n\n1,2\n")
    with open("/dev/full", "wb") as full:
        assert bench(*line.split(), stdout=full, status=1).stderr.count("No space left") == 1


@pytest.mark.parametrize(
    "line",
    [
        "run a.csv --plot",
        "run a.csv --trace",
        "sweep a.csv --plot",
        "cat a.csv --type n=bool --on-error skip --rejects",
        "gen trips",
    ],
)
def test_full_disk_under_a_file(line):
    write(Path("a.csv"), "id,n\n1,2\n")
    os.symlink("/dev/full", "out")
    assert "no space left" in bench(*line.split(), "out", status=1).stderr.lower()


def test_closed_stdout(trips):
    done = bench("cat", trips.path, status=1, preexec_fn=lambda: os.close(1))
    assert "cannot write standard output" in done.stderr

import gc
import os
import pickle
import signal
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pyarrow as pa
import pytest
import ringscan
from helpers import PATIENCE_SECONDS, ROW_COUNT, finish, start_python, wait_until

# Standard input becomes a pipe that has given its schema and many rows, and then stays idle.
IDLE_PIPE = """
    import contextlib, os, signal, sys, threading, time
    import pyarrow as pa, ringscan
    signal.signal(signal.SIGINT, signal.default_int_handler)
    reader, writer = os.pipe()
    os.dup2(reader, 0)
    rows = b"id,qty\\n" + b"1,2\\n" * 100000
    threading.Thread(target=os.write, args=(writer, rows), daemon=True).start()

    def open_scan():
        return ringscan.scan("-", infer="4K")

    def when_idle(get_stats, action):
        def watch():
            while get_stats().rows < 100000:
                time.sleep(0.01)
            action()
        threading.Thread(target=watch, daemon=True).start()

    def press_ctrl_c():
        os.kill(os.getpid(), signal.SIGINT)
"""

READERS = {
    "iteration": "list(scan)",
    "pyarrow": "pa.table(scan)",
    "polars": "import polars; polars.DataFrame(scan)",
    "duckdb": "import duckdb; duckdb.sql('select sum(qty) from scan').fetchall()",
    "acero": "import pyarrow.dataset as ds; "
    "ds.Scanner.from_batches(pa.RecordBatchReader.from_stream(scan)).to_table()",
    "thread": "from concurrent.futures import ThreadPoolExecutor; "
    "pool = ThreadPoolExecutor(); pool.submit(pa.table, scan).result()",
}


def run_on_idle_pipe(code):
    return finish(start_python(IDLE_PIPE + code))


@pytest.mark.parametrize("reader", READERS)
def test_ctrl_c_ends_a_wait(reader):
    # DuckDB turns the KeyboardInterrupt into an error of its own.
    code = f"""
    try:
        with open_scan() as scan:
            when_idle(lambda: scan.stats, press_ctrl_c)
            {READERS[reader]}
    except KeyboardInterrupt:
        print("interrupted")
    except RuntimeError as error:
        print(str(error).removeprefix("Query "))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    """
    assert run_on_idle_pipe(code) == "interrupted\n"


def test_ctrl_c_reaches_a_stream_whose_scan_was_dropped():
    code = """
    stream = pa.RecordBatchReader.from_stream(open_scan())
    seen = 0
    while seen < 100000:
        seen += len(stream.read_next_batch())
    threading.Timer(0.3, press_ctrl_c).start()
    try:
        with contextlib.closing(stream):
            stream.read_all()
    except KeyboardInterrupt:
        print("interrupted")
    """
    assert run_on_idle_pipe(code) == "interrupted\n"


def test_ctrl_c_ends_the_wait_for_a_schema():
    code = """
        import os, signal, threading, ringscan
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scan = ringscan.scan("-")
        try:
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            scan.__arrow_c_schema__()
        except KeyboardInterrupt:
            print("interrupted", scan.error)
    """
    assert finish(start_python(code)) == "interrupted None\n"


def test_ctrl_c_under_asyncio():
    code = """
    import asyncio
    async def main():
        with open_scan() as scan:
            when_idle(lambda: scan.stats, press_ctrl_c)
            try:
                pa.table(scan)
            finally:
                await asyncio.sleep(60)
    try:
        asyncio.run(main())
    except KeyboardInterrupt:
        print("interrupted")
    """
    assert run_on_idle_pipe(code) == "interrupted\n"


def test_the_hosts_handler_and_wakeup_descriptor_go_on_working():
    code = """
    heard = []
    signal.signal(signal.SIGINT, lambda *_: heard.append("handler"))
    wake_reader, wake_writer = os.pipe()
    os.set_blocking(wake_writer, False)
    signal.set_wakeup_fd(wake_writer)

    def interrupt_then_end_input():
        press_ctrl_c()
        heard.append(os.read(wake_reader, 9)[0])
        time.sleep(0.2)
        os.close(writer)

    with open_scan() as scan:
        when_idle(lambda: scan.stats, interrupt_then_end_input)
        rows = len(pa.table(scan))
    print(rows, sorted(map(str, heard)), signal.set_wakeup_fd(-1) == wake_writer)
    """
    assert run_on_idle_pipe(code) == f"100000 ['{signal.SIGINT:d}', 'handler'] True\n"


def test_ctrl_c_spares_a_scan_that_nobody_waits_for(big):
    code = """
        import signal, sys, time, pyarrow as pa, ringscan
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scan = ringscan.scan(sys.argv[1], memory="8M")
        stream = pa.RecordBatchReader.from_stream(scan)
        while scan.stats.held_queued_bytes == 0:
            time.sleep(0.01)
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            time.sleep(0.5)
        print(len(stream.read_all()))
    """
    assert finish(start_python(code, big)) == f"{ROW_COUNT}\n"


@pytest.mark.parametrize("reader", ["iteration", "pyarrow", "polars", "duckdb"])
def test_close_wakes_a_reader_on_another_thread(reader):
    code = f"""
    scan = open_scan()
    when_idle(lambda: scan.stats, scan.close)
    try:
        {READERS[reader]}
    except Exception as error:
        print("cancelled" in str(error) or "closed" in str(error))
    """
    assert run_on_idle_pipe(code) == "True\n"


@pytest.mark.parametrize(
    "left",
    [
        "",
        "capsules = scan.__arrow_c_stream__(), scan.__arrow_c_schema__()",
        "stream = pa.RecordBatchReader.from_stream(scan); batch = stream.read_next_batch()",
        "batches = iter(scan); batch = next(batches)",
        "import duckdb; duckdb.sql('from scan limit 1').fetchall()",
    ],
)
def test_exit_with_a_live_scan(left):
    assert run_on_idle_pipe(f"    scan = open_scan()\n    {left}\n    print('end')") == "end\n"


@pytest.mark.parametrize("reader", ["iteration", "pyarrow"])
def test_exit_while_a_daemon_thread_waits(reader):
    code = f"""
    scan = open_scan()
    def read():
        try:
            {READERS[reader]}
        except Exception:
            pass
    threading.Thread(target=read, daemon=True).start()
    while scan.stats.rows < 100000:
        time.sleep(0.01)
    print("end")
    """
    assert run_on_idle_pipe(code) == "end\n"


def test_a_forked_child_scans_on_its_own(big):
    code = """
        import os, sys, warnings, ringscan, pyarrow as pa
        warnings.simplefilter("ignore", DeprecationWarning)
        scan = ringscan.scan(sys.argv[1], memory="8M")
        scan.__arrow_c_stream__()
        if os.fork() == 0:
            try:
                scan.schema
            except ValueError as error:
                print("forked" in str(error), len(pa.table(ringscan.scan(sys.argv[1]))), flush=True)
            os._exit(0)
        os.wait()
        print(len(pa.table(scan)))
    """
    assert finish(start_python(code, big)) == f"True {ROW_COUNT}\n{ROW_COUNT}\n"


def test_a_wait_leaves_other_threads_running(pipe):
    with ringscan.scan(pipe[0]) as scan, ThreadPoolExecutor() as pool:
        waiting = pool.submit(pa.table, scan)
        wait_until(waiting.running)
        scan.cancel()
        error = waiting.exception(PATIENCE_SECONDS)
    assert isinstance(error, CancelledError) and isinstance(error, ringscan.Error)


def test_streams_and_batches_outlive_the_scan(big, expected):
    stream = pa.RecordBatchReader.from_stream(ringscan.scan(big, memory="8M"))
    capsule = ringscan.scan(big, memory="8M").__arrow_c_stream__()
    with ringscan.scan(big, batches="lent") as scan:
        batch = next(iter(scan))
    gc.collect()
    ringscan.scan(big).close()
    assert stream.read_all().equals(expected)
    assert pa.RecordBatchReader._import_from_c_capsule(capsule).read_all().equals(expected)
    assert pa.table(batch).equals(expected.slice(0, len(batch)))


def test_a_closed_scan_refuses_to_be_read(big):
    with ringscan.scan(big) as scan:
        stream = pa.RecordBatchReader.from_stream(scan)
    scan.close()
    scan.cancel()
    with pytest.raises(Exception, match="cancelled"):
        stream.read_all()
    with pytest.raises(ValueError, match="closed"):
        pa.table(scan)
    with pytest.raises(TypeError, match="paths and options"):
        pickle.dumps(scan)


def test_dropped_scans_leave_no_descriptor(big, pipe):
    def open_count():
        return len(os.listdir("/proc/self/fd"))

    ringscan.scan(big).close()
    before = open_count()
    for _ in range(10):
        ringscan.scan(pipe[0])
        ringscan.scan(big, infer="4K").__arrow_c_stream__()
        next(iter(ringscan.scan(big, infer="4K")))
        pa.RecordBatchReader.from_stream(ringscan.scan(big, infer="4K")).read_next_batch()
    wait_until(lambda: open_count() <= before)

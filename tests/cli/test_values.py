"""Every value that cat writes, held to Python's own readers and number formats."""

import base64
import datetime
import json
import math
import os
import pty
import random
import struct
import tty
from decimal import Decimal
from pathlib import Path

import pytest
from harness import (
    BACKENDS,
    as_csv,
    as_jsonl,
    assert_same_rows,
    bench,
    cat,
    read_csv,
    read_workload,
    write,
)

WORKLOADS = ["trips", "reviews", "events"]
AWKWARD_TEXTS = [
    *("", " ", " padded ", "a,b", '"', 'say "hi"', "two\nlines", "cr\rlf\r\n", "back\\slash"),
    *("tab\there", "a;b|c", "\ufeffmark", "\x00\x01\x1b[2J\x7f\x85\x9b", "é良👍\u2028", "NA"),
]


def spelled(type_name, cells):
    """The text that cat writes for each cell, the same in both formats but for quotes."""
    path = write(Path("v.csv"), as_csv([{"n": 0, "v": cell} for cell in cells]))
    arguments = ("cat", "--type", f"v={type_name}", "--columns", "v", path)
    texts = [line[len('{"v":') : -1] for line in bench(*arguments).stdout.decode().splitlines()]
    in_csv = bench(*arguments, "--to", "csv").stdout.decode().splitlines()
    assert in_csv[1:] == ["" if text == "null" else text.strip('"') for text in texts]
    return texts


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("suffix", ["", ".zst", ".lz4", ".gz"])
@pytest.mark.parametrize("name", WORKLOADS)
def test_workloads(workload, name, suffix, backend):
    made = workload(name, suffix)
    assert_same_rows(cat("--io", backend, "--memory", "32M", made.path), made.rows)


@pytest.mark.parametrize("name", WORKLOADS)
def test_output_does_not_depend_on_the_machine(workload, name):
    made = workload(name, size="6M")
    assert_same_rows(cat(made.path), made.rows)
    usual = bench("cat", made.path).stdout
    for line in (
        "--threads 1 --memory 8M",
        "--threads 8 --block-size 4K",
        "--simd portable --queue-depth 1",
        "--direct --batches handed-over",
        "--infer all",
    ):
        is_same = bench("cat", *line.split(), made.path).stdout == usual
        assert is_same, line


@pytest.mark.parametrize("suffix", [".zst", ".lz4", ".gz"])
def test_frames_decoded_side_by_side(trips, suffix):
    bench("gen", "trips", "--size", "1M", "--frame-size", "30K", "t" + suffix)
    assert_same_rows(cat("--threads", 8, "t" + suffix), trips.rows)


@pytest.mark.parametrize("name", ["trips", "reviews"])
def test_csv_output_as_python_reads_it(workload, name):
    made = workload(name)
    assert_same_rows(read_workload(name, bench("cat", "--to=csv", made.path).stdout), made.rows)


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
def test_integer_limits(bits):
    signed = [str(n) for n in (-(2 ** (bits - 1)), -1, 0, 9, 10, 2 ** (bits - 1) - 1)]
    assert spelled(f"int{bits}", [*signed, None]) == [*signed, "null"]
    unsigned = [str(2**bits - 1), *(str(10**n) for n in range(20) if 10**n < 2**bits)]
    assert spelled(f"uint{bits}", unsigned) == unsigned


def test_doubles_are_shortest_and_look_like_floats():
    draw = random.Random(1)
    values = [struct.unpack("d", draw.randbytes(8))[0] for _ in range(20000)]
    values += [draw.randrange(10**6) / 10 ** draw.randrange(12) for _ in range(5000)]
    edges = [2.0**n for n in range(-1074, 1024)] + [float(f"1e{n}") for n in range(-323, 309)]
    values += [math.nextafter(edge, towards) for edge in edges for towards in (0, edge, math.inf)]
    values = [value for value in [*values, 0.0, -0.0] if math.isfinite(value)]
    wanted = [repr(value).replace("e+", "e").replace("e-0", "e-") for value in values]
    assert_same_rows(spelled("float64", [f"{value:.17e}" for value in values]), wanted)


def test_floats_are_shortest():
    def narrowed(text):
        return struct.unpack("f", struct.pack("f", float(text)))[0]

    draw = random.Random(2)
    values = [struct.unpack("f", draw.randbytes(4))[0] for _ in range(5000)]
    values = [value for value in values if abs(value) < 3e38] + [2.0**n for n in range(-149, 127)]
    for value, text in zip(values, spelled("float32", values), strict=True):
        digits = len(Decimal(text).normalize().as_tuple().digits)
        assert narrowed(text) == value and isinstance(json.loads(text), float)
        assert digits == 1 or narrowed(f"{value:.{digits - 2}e}") != value


@pytest.mark.parametrize("type_name", ["float32", "float64"])
def test_what_json_has_no_number_for(type_name):
    words = ["NaN", "Infinity", "-Infinity"]
    assert spelled(type_name, words) == [f'"{word}"' for word in words]


@pytest.mark.parametrize(
    ("type_name", "cells"),
    [
        ("decimal(9,2)", ["0.00", "-0.05", "1234567.80"]),
        ("decimal(38,0)", ["0", "9" * 38, "-" + "9" * 38, "1" + "0" * 19]),
        ("decimal(38,38)", ["0." + "0" * 37 + "1", "-0." + "9" * 38]),
        ("bool", ["true", "false"] * 9),
    ],
)
def test_exact_values(type_name, cells):
    assert spelled(type_name, cells) == cells


def test_dates():
    days = [*range(1, 3652060, 397), *range(730000, 731600), 3652059]
    cells = [datetime.date.fromordinal(day).isoformat() for day in days]
    assert_same_rows(spelled("date", cells), [f'"{cell}"' for cell in cells])


@pytest.mark.parametrize("zone", ["", "Z"])
@pytest.mark.parametrize(("unit", "count"), [("s", 1), ("ms", 2), ("us", 3), ("ns", 4)])
def test_timestamps(unit, count, zone):
    cells = [
        time + fraction + zone
        for time in ("1969-12-31T23:59:59", "1970-01-01T00:00:00", "2024-02-29T12:34:56")
        for fraction in ["", ".010", ".000120", ".999999999"][:count]
    ]
    type_name = f"timestamp({unit},utc)" if zone else f"timestamp({unit})"
    assert spelled(type_name, cells) == [f'"{cell}"' for cell in cells]


def test_offsets_become_utc():
    path = write(Path("t.csv"), "n,at\n1,2024-01-01T01:00:00+02:00\n")
    assert cat(path) == [{"n": 1, "at": "2023-12-31T23:00:00Z"}]


def test_binary_is_base64():
    lines = [bytes(range(200, 200 + size)) for size in range(8)]
    path = write(Path("b.log"), b"".join(line + b"\n" for line in lines))
    rows = cat("--format", "lines", "--encoding", "binary", path)
    assert [base64.b64decode(*row.values(), validate=True) for row in rows] == lines


def test_raw_chunks_join_up(workload):
    rows = cat("--format", "raw", workload("trips", ".zst").path)
    joined = b"".join(base64.b64decode(*row.values()) for row in rows)
    assert joined == workload("trips").path.read_bytes()


def test_nested_values_stay_json():
    rows = [{"a": {"b": [1, 'q"\\', "\x7f\x9b"]}, "mixed": 1}, {"a": [], "mixed": "one"}]
    path = write(Path("n.jsonl"), as_jsonl(rows).replace(b"[1, ", b"[1,\t"))
    assert_same_rows(cat(path), rows)
    assert bench("cat", path).stdout.decode().replace("\n", "").isprintable()
    in_csv = read_csv(bench("cat", "--to", "csv", path).stdout)
    assert [json.loads(row["a"]) for row in in_csv] == [row["a"] for row in rows]


def test_every_character_at_every_position():
    characters = [chr(code) for code in (*range(0x120), 0x7FF, 0x800, 0xFFFF, 0x10FFFF)]
    rows = [{"t": "x" * n + character + "y" * 9} for character in characters for n in range(9)]
    path = write(Path("t.jsonl"), as_jsonl(rows))
    assert_same_rows(cat(path), rows)
    shown = set(bench("cat", path).stdout.decode())
    assert shown & {chr(code) for code in (*range(32), *range(0x7F, 0xA0))} == {"\n"}


@pytest.mark.parametrize("names", [["t"], ["t", 'odd, "name"; é' + "e" * 40]])
def test_csv_output_reads_back(names):
    rows = [dict.fromkeys(names, text) for text in ["first", None, *AWKWARD_TEXTS]]
    source = write(Path("t.jsonl"), as_jsonl(rows))
    assert_same_rows(cat(source), rows)
    copy = write(Path("t.csv"), bench("cat", "--to", "csv", source).stdout)
    assert_same_rows(cat("--header", copy), rows)


def test_csv_without_rows_has_its_header(trips):
    header = trips.path.read_bytes().partition(b"\n")[0]
    assert bench("cat", "--to=csv", "--where", "trip_id < 0", trips.path).stdout == header + b"\n"


def test_csv_reaches_a_terminal_as_text():
    path = write(Path("t.jsonl"), as_jsonl([{"k\x07": "a\x1b[2J\r\x9bb"}]))
    screen, device = pty.openpty()
    tty.setraw(device)
    bench("cat", "--to", "csv", path, stdout=device)
    assert os.read(screen, 4096) == b'"k\\x07"\n"a\\x1b[2J\\r\\xc2\\x9bb"\n'
    os.close(device)
    os.close(screen)

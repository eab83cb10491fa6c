"""The scan that users hold."""

import ctypes
import importlib
import sys
import types
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn, Self

from . import _capsules
from ._errors import Error, GuessWarning, make_error
from ._handle import Handle
from ._library import ArrowArray
from ._options import Paths, encode_paths
from ._watcher import watcher

_LAZY_POLARS = (
    "polars.scan_arrow_c_stream would answer a second query with only the rows that the first "
    "left over; use polars.DataFrame(scan).lazy(), or for exactly one query give it "
    "pyarrow.RecordBatchReader.from_stream(scan)"
)


def _origin_of(frame: types.FrameType | None) -> tuple[str, str]:
    """Returns the names of a frame's package and function."""
    if frame is None:
        return "", ""
    return str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_name


def _pyarrow() -> Any:
    try:
        return importlib.import_module("pyarrow")
    except ImportError as failure:
        raise ImportError(
            "a scan's schema and batches are pyarrow objects; install pyarrow, "
            "or give the scan itself to an engine that takes Arrow streams"
        ) from failure


class Scan:
    """A running scan, made by `ringscan.scan`. Its rows can be read once."""

    __module__ = "ringscan"

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._warned_count = 0

    def _warn(self) -> None:
        """Gives each notice once, in the name of whoever called the caller."""
        for notice in self.notices[self._warned_count :]:
            self._warned_count += 1
            warnings.warn(notice, GuessWarning, stacklevel=3)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Exports the rows. Types are chosen by the scan's options, not by the request."""
        # The protocol does not say how a stream will be read, and Polars differs in two ways.
        package, function = _origin_of(sys._getframe().f_back)
        if (package, function) == ("polars", "scan_arrow_c_stream"):
            raise make_error(ValueError, _LAZY_POLARS)
        capsule = self._handle.export_stream(reader_keeps_gil=package == "polars")
        watcher.listen()
        return capsule

    def __arrow_c_schema__(self) -> object:
        return self._handle.export_schema()

    def __iter__(self) -> Iterator[Any]:
        """Yields the rows as pyarrow.RecordBatch objects."""
        schema = self.schema
        self._handle.begin_iteration()
        return _Batches(self, schema)

    @property
    def schema(self) -> Any:
        """The columns as a pyarrow.Schema. On a pipe, this waits for enough input."""
        return _pyarrow().schema(self)

    @property
    def stats(self) -> types.SimpleNamespace:
        """A snapshot of the counters, with the names of the C struct ringscan_stats."""
        return types.SimpleNamespace(**self._handle.stats())

    @property
    def notices(self) -> list[str]:
        """The guesses so far that the user should know of, such as skipped title rows."""
        return self._handle.notices()

    @property
    def error(self) -> Error | None:
        """The failure that ended the scan, for when an engine reports it in its own way."""
        return self._handle.failure()

    def cancel(self) -> None:
        """Stops the scan, from any thread. Its reader gets an error."""
        self._handle.cancel()

    def close(self) -> None:
        """Cancels the scan and frees it. Batches that were delivered stay valid."""
        self._handle.close()
        watcher.sweep()
        self._warn()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a scan cannot be copied or pickled; pass on its paths and options")


class _Batches:
    """Not a generator, which would look exhausted once it has raised."""

    def __init__(self, owner: Scan, schema: Any) -> None:
        self._owner, self._schema = owner, schema
        self._import = _pyarrow().RecordBatch._import_from_c
        # A batch stays here until it is returned, so that Ctrl-C in a wait cannot lose it.
        self._taken = ArrowArray()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not self._taken.release and not self._owner._handle.next(self._taken):
            self._owner._warn()
            raise StopIteration
        return self._import(ctypes.addressof(self._taken), self._schema)

    def __del__(self) -> None:
        if self._taken.release:
            _capsules.release(self._taken)


def scan(paths: Paths, **options: Any) -> Scan:
    """Starts to scan files, folders, globs or "-" (standard input).

    Every option of the library is a keyword, with underscores for dashes, and None leaves one at
    its default: `scan("logs/", memory="32M", columns=["id", "qty"], type={"id": "text"})`.

    Returns when the columns are known or, if an input is a pipe, when the files are listed.
    """
    watcher.sweep()
    handle = Handle(encode_paths(paths), options)
    made = Scan(handle)
    try:
        watcher.add(handle, made)
        handle.await_start()
        made._warn()
    except BaseException:
        handle.close()
        watcher.sweep()
        raise
    return made

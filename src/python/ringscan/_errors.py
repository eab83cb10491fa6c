"""The library's failures as exceptions."""

import errno
import os
from concurrent.futures import CancelledError
from typing import Any

from ._library import Report


class Error(Exception):
    """A scan's failure. Each is also the builtin exception that fits, such as ValueError.

    An attribute that does not apply is None. `line` and `record` count from 1.
    """

    __module__ = "ringscan"

    file: str | None = None
    line: int | None = None
    record: int | None = None
    byte_offset: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        # OSError's would repeat the file and the cause.
        return Exception.__str__(self)

    def __reduce__(self) -> tuple[Any, ...]:
        builtin: type[Exception] | None = getattr(self, "_builtin", None)
        if builtin is None:
            return type(self), self.args, vars(self)
        return make_error, (builtin, str(self), getattr(self, "errno", None), vars(self))


class GuessWarning(UserWarning):
    """A notice about a guess that may be wrong, such as a header or a decimal mark."""

    __module__ = "ringscan"


_classes: dict[type[Exception], type[Error]] = {}


def _class_for(builtin: type[Exception]) -> type[Error]:
    namespace = {"__module__": "ringscan", "_builtin": builtin, "__str__": Error.__str__}
    return _classes.setdefault(builtin, type(builtin.__name__, (Error, builtin), namespace))


def make_error(
    builtin: type[Exception],
    message: str,
    os_errno: int | None = None,
    attributes: dict[str, Any] | None = None,
) -> Error:
    error = _class_for(builtin)(message)
    vars(error).update(attributes or {})
    if isinstance(error, OSError) and os_errno:
        error.errno, error.strerror, error.filename = os_errno, os.strerror(os_errno), error.file
    return error


_BUILTINS: dict[int, type[Exception]] = {
    errno.EINVAL: ValueError,
    errno.EBADMSG: ValueError,
    errno.EOVERFLOW: ValueError,
    errno.ENOMEM: MemoryError,
    errno.ENOBUFS: MemoryError,
    errno.ETIMEDOUT: TimeoutError,
    errno.ECANCELED: CancelledError,
}


def error_of(report: Report) -> Error:
    builtin = _BUILTINS.get(report.status, RuntimeError)
    if report.status == errno.EIO or (report.os_errno and builtin is ValueError):
        builtin = type(OSError(report.os_errno, ""))
    attributes = {
        "file": os.fsdecode(report.file) or None,
        "line": report.line or None,
        "record": report.record or None,
        "byte_offset": report.byte_offset if report.byte_offset >= 0 else None,
        "column": report.column.decode(errors="replace") or None,
    }
    return make_error(builtin, report.message.decode(errors="replace"), report.os_errno, attributes)


def check(status: int, report: Report) -> None:
    if status != 0:
        raise error_of(report)

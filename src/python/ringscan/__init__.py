"""Scans CSV, JSON Lines and logs into Arrow batches inside a memory budget."""

from ._errors import Error
from ._scan import Scan, scan

__all__ = ["Error", "Scan", "scan"]
__version__ = "0.1.0"

"""Scans CSV, JSON Lines and logs into Arrow batches inside a memory budget."""

from ._errors import Error, GuessWarning
from ._scan import Scan, scan

__all__ = ["Error", "GuessWarning", "Scan", "scan"]
__version__ = "0.1.0"

"""Runs build tools for the tests that use ringscan from outside its checkout."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
ROWS = 1_500_000


def run(*command, status=0, env=None, **options):
    result = subprocess.run(
        [str(part) for part in command],
        capture_output=True,
        text=True,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        timeout=500,
        **options,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def build_project(source, build, *options):
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", *options)
    run("cmake", "--build", build)
    return build

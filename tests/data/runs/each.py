"""Runs the scripts that are named, in one process, and prints those that fail."""

import runpy
import sys

for path in sys.argv[1:]:
    try:
        runpy.run_path(path, run_name="__main__")
    except (AssertionError, RuntimeError):
        print("failed:", path)

"""Measures a whole Python process, on Linux."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process stands between it and the benchmark.
_METER = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
"""


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float


def python(*arguments: object, bytecode: Path | None = None) -> Cost:
    """With `bytecode`, compiled modules are kept in that folder, as pip keeps them for an installed package."""
    cached = {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""} if bytecode else {}
    command = [sys.executable, "-S", "-c", _METER, *map(str, arguments)]
    return Cost(*map(float, subprocess.check_output(command, env=os.environ | cached).split()))


def analyze(path: Path, model: str = "default", *, bytecode: Path | None = None) -> Cost:
    return python("-m", "tonemood", "analyze", path, "--model", model, bytecode=bytecode)

"""The time and peak memory of a command (POSIX only)."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

GPVERIFY = [sys.executable, "-m", "gpverify"]


class Run(NamedTuple):
    output: str
    seconds: float
    megabytes: int  # of the largest process, workers included
    cpu_seconds: float  # of all its processes, which other work on the machine disturbs less


def measure(command, folder, given=""):
    with tempfile.TemporaryFile("w+") as stdin, tempfile.TemporaryFile("w+") as stdout:
        stdin.write(given)
        stdin.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        stdout.seek(0)
        unit = 1 if sys.platform == "darwin" else 1024
        megabytes = usage.ru_maxrss * unit // 2**20
        return Run(stdout.read(), seconds, megabytes, usage.ru_utime + usage.ru_stime)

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
        return Run(stdout.read(), seconds, usage.ru_maxrss * unit // 2**20)

#!/usr/bin/env python3
"""Run jobs on this machine with a log each, called exactly as Kaldi's run.pl is.

    run.py [--max-jobs-run N] [queue options] [JOB=1:N] LOG COMMAND...

JOB is replaced by the job's number in LOG and COMMAND. The command goes through bash, so it may hold escaped pipes
and redirections. Options meant for a queue (--mem 4G, -l arch=x86) are accepted and ignored.
"""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_JOB_RANGE = re.compile(r"(\w+)=(\d+)(?::(\d+))?")
_VALUES_OF_FLAG = {"-V": 0, "-pe": 2}


@dataclass(frozen=True)
class Job:
    log: Path
    command: str


def parse(arguments: Sequence[str]) -> tuple[list[Job], int]:
    """The jobs, and how many may run at once."""
    rest, limit, variable, numbers = list(arguments), os.cpu_count() or 1, None, range(1)
    while rest:
        if rest[0].startswith("-"):
            if rest[0] in ("--max-jobs-run", "-tc"):
                limit = int(rest[1])
            del rest[: 1 + _VALUES_OF_FLAG.get(rest[0], 1)]
        elif job_range := _JOB_RANGE.fullmatch(rest[0]):
            variable, first, last = job_range.groups()
            numbers = range(int(first), int(last or first) + 1)
            if not numbers or numbers[0] < 1:
                raise ValueError(f"{rest[0]} is not a range of jobs from 1 up")
            del rest[0]
        else:
            break
    if len(rest) < 2 or limit < 1:
        raise ValueError("usage: run.py [--max-jobs-run N] [JOB=1:N] LOG COMMAND...")
    log, command = rest[0], " ".join(map(_quote, rest[1:]))
    if variable is None:
        return [Job(Path(log), command)], limit
    if len(numbers) > 1 and variable not in log:
        raise ValueError(f"the name of the log must hold {variable}, or the jobs would share it")
    return [Job(Path(log.replace(variable, str(n))), command.replace(variable, str(n))) for n in numbers], limit


def _quote(word: str) -> str:
    """Quote as run.pl does: only words with spaces, so that | and > keep their meaning."""
    if re.fullmatch(r"\S+", word):
        return word
    return f"'{word}'" if '"' in word else f'"{word}"'


def run(jobs: Sequence[Job], limit: int) -> list[Job]:
    """Run every job, and return those that failed. If this process is stopped, so are they."""
    waiting, failed = list(jobs), []
    running: dict[int, tuple[subprocess.Popen[bytes], Job, float]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < limit:
                job = waiting.pop(0)
                process = _start(job)
                running[process.pid] = process, job, time.monotonic()
            pid, status = os.wait()
            process, job, began = running.pop(pid)
            process.returncode = os.waitstatus_to_exitcode(status)
            with job.log.open("a") as log:
                log.write(f"# Accounting: time={time.monotonic() - began:.0f} threads=1\n")
                log.write(f"# Ended (code {process.returncode}) at {time.ctime()}\n")
            if process.returncode:
                failed.append(job)
    finally:
        for process, _, _ in running.values():
            process.terminate()
    return failed


def _start(job: Job) -> subprocess.Popen[bytes]:
    job.log.parent.mkdir(parents=True, exist_ok=True)
    job.log.write_text(f"# {job.command}\n# Started at {time.ctime()}\n#\n")
    with job.log.open("a") as log:
        return subprocess.Popen(["bash", "-c", job.command], stdout=log, stderr=log)


def main() -> int:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        jobs, limit = parse(sys.argv[1:])
    except (ValueError, IndexError) as fault:
        print(f"run.py: {fault}", file=sys.stderr)
        return 2
    failed = run(jobs, limit)
    if failed:
        said = [line for line in failed[0].log.read_text(errors="replace").splitlines() if not line.startswith("#")]
        print(
            *said[-1:],
            f"run.py: {len(failed)} / {len(jobs)} failed, log is in {failed[0].log}",
            sep="\n",
            file=sys.stderr,
        )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())

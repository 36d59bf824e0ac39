"""Runs jobs in turns and keeps their medians."""

import os
import re
import shutil
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workspace import BenchError, Workspace


@dataclass(eq=False)
class Job:
    """A job that prints "microseconds=N" has timed the part that matters itself."""

    name: str
    argv: Sequence[str | Path]
    env: dict[str, str] = field(default_factory=dict)
    statuses: tuple[int, ...] = (0,)
    prints: str = ""  # a pattern that shows that the work was done
    remove_first: Path | None = None


@dataclass
class Row:
    ours: Job
    baselines: list[Job]  # the slowest counts
    most_ratio: float | None = None
    most_seconds: float | None = None
    most_megabytes: int | None = 16
    most_extra_seconds: float | None = None  # beyond the baseline


@dataclass
class Trial:
    """Rows whose jobs are interleaved. A job that several rows share is run once a round."""

    rows: list[Row]
    runs: int
    warm_up: bool = True  # one more round, untimed, in which memory is measured


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float | None  # None where only a part of the process was timed
    megabytes: float | None = None


def run_once(space: Workspace, job: Job, env: dict[str, str]) -> Timing:
    if job.remove_first:
        shutil.rmtree(job.remove_first, ignore_errors=True)
    argv = [str(word) for word in job.argv]
    env = space.env | job.env | env
    log = space.root / "output"
    with log.open("wb") as file:
        streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), stream) for stream in (1, 2)]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(argv[0], argv, env, file_actions=streams), 0)
        seconds = time.perf_counter() - start
    output = log.read_text(errors="replace")
    code = os.waitstatus_to_exitcode(status)
    if code not in job.statuses or not re.search(job.prints, output):
        raise BenchError(f"{job.name}: wanted status {job.statuses} and /{job.prints}/, "
                         f"got {code} and:\n{output[-2000:]}")
    if own := re.search(r"microseconds=(\d+)", output):
        return Timing(int(own[1]) / 1e6, None)
    return Timing(seconds, usage.ru_utime + usage.ru_stime)


def peak_megabytes(space: Workspace, job: Job) -> float | None:
    """None if the job ran no program of ours, or only a static one."""
    peaks = space.write("peaks")
    run_once(space, job, {"LD_PRELOAD": space.peak_reporter, "BENCH_PEAKS": str(peaks)})
    return max((int(size) * 1024 / 1e6 for size in re.findall(r"\d+", peaks.read_text())),
               default=None)


def measure(space: Workspace, trial: Trial, runs: int) -> dict[Job, Timing]:
    jobs = list(dict.fromkeys(job for row in trial.rows for job in (row.ours, *row.baselines)))
    peaks = {job: peak_megabytes(space, job) for job in jobs if trial.warm_up}
    samples: dict[Job, list[Timing]] = {job: [] for job in jobs}
    for turn in range(runs):
        for job in reversed(jobs) if turn % 2 else jobs:
            samples[job].append(run_once(space, job, {}))
    medians = {}
    for job, timings in samples.items():
        cpu = [timing.cpu_seconds for timing in timings if timing.cpu_seconds is not None]
        medians[job] = Timing(statistics.median(timing.seconds for timing in timings),
                              statistics.median(cpu) if cpu else None, peaks.get(job))
    return medians

"""Writes the results as a Markdown table."""

import os
import platform
import re
from pathlib import Path

from measure import Job, Row, Timing

COLUMNS = ("What", "Time", "Baseline", "Its time", "Ratio", "CPU ratio", "Peak memory", "Goal",
           "Met")


def line_of(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def heading() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return "\n".join([
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"load {os.getloadavg()[0]:.1f} at the start", "",
        line_of(*COLUMNS), "|---|--:|---|--:|--:|--:|--:|---|---|"])


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def format_row(row: Row, timings: dict[Job, Timing]) -> tuple[str, bool]:
    """Returns the line, and False if a goal is missed."""
    ours = timings[row.ours]
    slowest = max(row.baselines, key=lambda job: timings[job].seconds)
    baseline = timings[slowest]
    ratio = ours.seconds / baseline.seconds
    goals = {}
    if row.most_ratio:
        goals[f"ratio ≤ {row.most_ratio:.3g}"] = ratio <= row.most_ratio
    if row.most_seconds:
        goals[f"≤ {row.most_seconds:g} s"] = ours.seconds <= row.most_seconds
    if row.most_extra_seconds:
        goals[f"≤ {row.most_extra_seconds * 1000:g} ms more"] = (
            ours.seconds - baseline.seconds <= row.most_extra_seconds)
    if row.most_megabytes and ours.megabytes:
        goals[f"< {row.most_megabytes} MB"] = ours.megabytes < row.most_megabytes
    met = all(goals.values())
    cpu_ratio = ""
    if ours.cpu_seconds and baseline.cpu_seconds:
        cpu_ratio = f"{ours.cpu_seconds / baseline.cpu_seconds:.2f}"
    return line_of(row.ours.name, duration(ours.seconds), slowest.name, duration(baseline.seconds),
                   f"{ratio:.{3 if ratio < 0.1 else 2}f}", cpu_ratio,
                   f"{ours.megabytes:.1f} MB" if ours.megabytes else "", ", ".join(goals),
                   "" if not goals else "yes" if met else "**no**"), met

"""Timing, and printing the results as Markdown."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil

COSTS = ["CPU s", "Wall s", "Peak GB"]
KNHANES = Path(sys.executable).with_name("knhanes")


@dataclass(frozen=True)
class Cost:
    cpu: float = 0
    wall: float = 0
    memory: float = 0  # peak GB of the whole process

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.cpu + other.cpu, self.wall + other.wall, max(self.memory, other.memory))

    def __mul__(self, times: float) -> Cost:
        return Cost(self.cpu * times, self.wall * times, self.memory)

    def cells(self) -> list[str]:
        return [f"{self.cpu:,.2f}", f"{self.wall:,.2f}", f"{self.memory:.2f}"]


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Cost, Any]:
    process, stop = psutil.Process(), Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not stop.wait(0.05):
            sizes.append(process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    cpu, wall = time.process_time(), time.perf_counter()
    result = work(*arguments, **options)
    cost = Cost(time.process_time() - cpu, time.perf_counter() - wall, max(sizes) / 1e9)
    stop.set()
    return cost, result


def command(*arguments: object) -> Cost:
    """A whole process with its workers, start-up included."""
    wall, stop, sizes, seconds = time.perf_counter(), Event(), [0], dict[int, float]()
    process = psutil.Popen(
        list(map(str, arguments)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )

    def watch() -> None:
        while not stop.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes.append(sum(member.memory_info().rss for member in family))
                seconds.update({member.pid: sum(member.cpu_times()[:2]) for member in family})

    Thread(target=watch, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    stop.set()
    if status:
        raise SystemExit(f"Failed: {arguments}")
    # The system counts only the workers that were waited for, and only the largest process.
    cpu = max(usage.ru_utime + usage.ru_stime, sum(seconds.values()))
    peak = max(*sizes, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    return Cost(cpu, time.perf_counter() - wall, peak / 1e9)


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{os.cpu_count()} cores, {memory:.0f} GiB, {platform.machine()}, Python "
        f"{platform.python_version()}."
    )


def show(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)

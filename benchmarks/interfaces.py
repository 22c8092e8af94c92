"""What users wait for: each command and deployment as a whole, start-up included."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.measure import KNHANES, Cost, command

ONE_VARIANT = "`run`, one variant"
WHOLE_STUDY = "`run`, four variants"
STACK = """
import glob, sys, polars as pl
years = [pl.read_parquet(path).select(pl.exclude("^zz_.*$")) for path in glob.glob(sys.argv[1])]
pl.concat(years, how="diagonal").sample(int(sys.argv[3]), seed=0).write_csv(sys.argv[2])
"""


def quickest(*arguments: object) -> Cost:
    return min((command(*arguments) for _ in range(7)), key=lambda cost: cost.wall)


def watched(client: list[str], server: psutil.Process) -> Cost:
    """From the client's start to its end. CPU and memory add up client, server and run."""

    def server_cpu() -> float:
        return sum(sum(p.cpu_times()[:4]) for p in [server, *server.children(recursive=True)])

    before, sizes = server_cpu(), [0]
    with ThreadPoolExecutor(1) as waiter:
        waiting = waiter.submit(command, *client)
        while not wait([waiting], timeout=0.5).done:
            with suppress(psutil.Error):
                family = [server, *server.children(recursive=True)]
                sizes.append(sum(process.memory_info().rss for process in family))
    cost = waiting.result()
    time.sleep(3)  # the run's process ends a moment after its flow
    return Cost(cost.cpu + server_cpu() - before, cost.wall, cost.memory + max(sizes) / 1e9)


@contextmanager
def served(data: Path, workspace: Path) -> Iterator[Callable[[str], Cost]]:
    """Yields a function that times a deployment through the command that `serve` prints."""
    serve = [KNHANES, "serve", "--data", data, "--workspace", workspace, "--port", "0"]
    log = workspace.with_suffix(".log")
    with log.open("w") as output, subprocess.Popen(serve, stdout=output, stderr=output) as server:
        try:
            while not (pasted := re.search(r".*study/run --watch", log.read_text())):
                if server.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.2)
            client = f"{pasted[0]} --watch-interval 1"
            yield lambda name: watched(
                ["sh", "-c", client.replace("study/run", name)], psutil.Process(server.pid)
            )
        finally:
            server.terminate()


def costs(home: Path, seed: int) -> Iterator[tuple[str, Cost]]:
    data, small, whole = home / "data", home / "small", home / "whole"

    def run(data: Path, workspace: Path, *options: str) -> Cost:
        return command(KNHANES, "run", "--data", data, "--workspace", workspace, *options)

    command(KNHANES, "synth", "--out", data, "--seed", seed)
    command(KNHANES, "synth", "--out", small, "--seed", seed, "--years", 2020, "--scale", 0.4)
    # Fills the caches that a machine makes once: compiled kernels and Prefect's empty database.
    run(small, home / "warm", "--set", "effort=quick")

    yield ONE_VARIANT, run(data, home / "one", "--set", "variants=selected_balanced")
    yield WHOLE_STUDY, run(data, whole)
    yield "`run` again, nothing changed", run(data, whole)
    yield "`run`, one year of 2,944 people", run(small, home / "year")

    with served(small, home / "served_year") as deployment:
        yield "`study/run`, one year of 2,944 people", deployment("study/run")
    with served(data, home / "served") as deployment:
        yield "`study/run`, four variants", deployment("study/run")
        yield "`refresh/scheduled`, nothing new", deployment("refresh/scheduled")
        command(KNHANES, "synth", "--out", data, "--seed", seed, "--years", 2019)
        yield "`refresh/scheduled`, a thirteenth year", deployment("refresh/scheduled")

    def score(count: int, *options: object) -> Cost:
        people, out = home / "people.csv", home / "scores.csv"
        command(sys.executable, "-c", STACK, whole / "parquet/*.parquet", people, count)
        return command(KNHANES, "score", people, "--out", out, "--workspace", whole, *options)

    yield "`score`, 97,622 raw rows, no reasons", score(97_622, "--contributions", 0)
    yield "`score`, 10,000 with reasons", score(10_000)

    query, warehouse = "select count(*) from cohort.participants", str(whole / "cvd.duckdb")
    direct = f"import duckdb; print(duckdb.connect({warehouse!r}, read_only=True).sql({query!r}))"
    yield "`--help`", quickest(KNHANES, "--help")
    yield "`sql`", quickest(KNHANES, "sql", query, "--workspace", whole)
    yield "The same query through `import duckdb`", quickest(sys.executable, "-c", direct)

"""What users wait for: each command and deployment as a whole, start-up included."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.measure import COSTS, KNHANES, Cost, command, show

SMALL_YEAR = "`run`, one year of 2,944 people"
WHOLE_STUDY = "`run`, twelve years"
RERUN = "`run` again, nothing changed"
IDLE = "`refresh/scheduled`, nothing new"
BUILD = "`build`, twelve years"
SCORE = "`score`, 100,000 people"
# The most wall time, against the last release's.
TARGETS = {SMALL_YEAR: 1, WHOLE_STUDY: 2.5, RERUN: 1 / 3, IDLE: 1 / 3, BUILD: 0.5, SCORE: 0.5}
STACK = """
import glob, sys, polars as pl
years = [pl.read_parquet(path).select(pl.exclude("^zz_.*$")) for path in glob.glob(sys.argv[1])]
rows = pl.concat(years, how="diagonal")
rows.sample(100_000, with_replacement=True, seed=0).write_csv(sys.argv[2])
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
def served(program: Path, data: Path, workspace: Path) -> Iterator[Callable[..., Cost]]:
    """Yields a function that times a deployment through the command that `serve` prints."""
    serve = [program, "serve", "--data", data, "--workspace", workspace, "--port", "0"]
    log = workspace.with_suffix(".log")
    with log.open("w") as output, subprocess.Popen(serve, stdout=output, stderr=output) as server:
        try:
            while not (pasted := re.search(r".*study/run --watch", log.read_text())):
                if server.poll() is not None:
                    raise SystemExit(log.read_text())
                time.sleep(0.2)
            client = pasted[0].removesuffix("study/run --watch")
            yield lambda name, options="--watch --watch-interval 1": watched(
                ["sh", "-c", f"{client} {name} {options}"], psutil.Process(server.pid)
            )
        finally:
            server.terminate()


def write_data(home: Path, seed: int) -> None:
    command(KNHANES, "synth", "--out", home / "data", "--seed", seed)
    command(
        KNHANES, "synth", "--out", home / "small", "--seed", seed, "--years", 2020, "--scale", 0.4
    )


def costs(program: Path, home: Path, own: Path) -> Iterator[tuple[str, Cost]]:
    """Of one version, on the data in `home`, with its workspaces in `own`."""
    data, small, whole = home / "data", home / "small", own / "whole"

    def run(data: Path, workspace: Path, *options: str) -> Cost:
        return command(program, "run", "--data", data, "--workspace", workspace, *options)

    # Fills the caches that a machine makes once, such as compiled code.
    run(small, own / "warm", "--set", "effort=quick")
    yield SMALL_YEAR, run(small, own / "year")
    yield WHOLE_STUDY, run(data, whole)
    yield RERUN, run(data, whole)
    yield BUILD, command(program, "build", "--data", data, "--workspace", own / "built")
    with served(program, data, whole) as deployment:
        yield IDLE, deployment("refresh/scheduled")
        yield "Only asking Prefect for it", deployment("refresh/scheduled", "")
    with served(program, small, own / "served") as deployment:
        yield "`study/run`, one year", deployment("study/run")

    command(sys.executable, "-c", STACK, whole / "parquet/*.parquet", people := own / "people.csv")
    score = [program, "score", people, "--out", own / "scores.csv", "--workspace", whole]
    yield SCORE, command(*score)
    yield "The same without reasons", command(*score, "--contributions", 0)
    yield "`report`", command(program, "report", "--workspace", whole)
    query = "select count(*) from cohort.participants"
    yield "`sql`", quickest(program, "sql", query, "--workspace", whole)
    if program == KNHANES:
        yield (
            "`validate`, on the one year",
            command(program, "validate", "--data", small, "--workspace", whole),
        )
        for what, name in (("model", "model.zip"), ("cohort", "cohort.csv")):
            yield (
                f"`export {what}`",
                command(program, "export", what, "--out", own / name, "--workspace", whole),
            )


def report(released: Path, seed: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        write_data(home := Path(folder), seed)
        old, new = (
            dict(costs(released, home, home / "old")),
            dict(costs(KNHANES, home, home / "new")),
        )

    def beside(name: str) -> list[str]:
        if name not in old:
            return ["", "", ""]
        ratio, most = new[name].wall / old[name].wall, TARGETS.get(name)
        verdict = f"{most:.2g}: {'met' if ratio <= most else 'missed'}" if most else ""
        return [f"{old[name].wall:,.2f}", f"{ratio:.2f}", verdict]

    rows = ([name, *cost.cells(), *beside(name)] for name, cost in new.items())
    show("Whole commands", ["Command", *COSTS, "0.2.0's wall s", "Ratio", "Target"], rows)
    return new

"""Kills runs with SIGKILL at random moments, and checks after each that nothing was lost.

python -m tests.faults [KILLS]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from flows.pipeline.attempts import unfinished
from flows.project import source_tables
from flows.synthetic.files import write_years
from flows.warehouse.database import reading
from tests.analyst import Analyst

ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
SETTINGS = [
    "effort=quick",
    "evaluation.replicates=100",
    "models=lightgbm",
    "variants=selected_balanced",
]
# Where to strike, and the longest wait after that stage begins.
MOMENTS = [
    ("ingest", 0.3),
    ("cohort", 7),
    ("select", 1.5),
    ("train", 1),
    ("evaluate", 1),
    ("publish", 0.5),
    ("publish", 5),
    ("publish", 7),
    ("report", 4),
]


class Trial:
    def __init__(self, home: Path, settings: Sequence[str] = SETTINGS) -> None:
        self.settings = settings
        self.data, self.workspace, self.seed = home / "data", home / "workspace", 1
        self.known: dict[tuple[str, str], tuple[int, int]] = {}
        write_years(self.data, [2012, 2013], 0.3)

    def launch(self) -> subprocess.Popen[bytes]:
        options = [f"--set={setting}" for setting in [*self.settings, f"seed={self.seed}"]]
        command = [
            Path(sys.executable).with_name("knhanes"),
            "run",
            "--data",
            self.data,
            "--workspace",
            self.workspace,
        ]
        return subprocess.Popen(
            [*command, *options],
            env=ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def start(self) -> None:
        """After a first run."""
        with Analyst(self.workspace / "cvd.duckdb") as analyst:
            analyst.ask("create table mine as select 42 as answer")
        self.verify()

    def attempts(self) -> dict[str, str]:
        return {
            entry["run_id"]: entry["stage"] for entry in unfinished(self.workspace / "attempts/cvd")
        }

    def kill(self, stage: str, delay: float) -> str | None:
        """Returns the stage that the run was killed in, or None if it finished first."""
        earlier, process = set(self.attempts()), self.launch()

        def reached() -> str | None:
            return next(
                (now for run_id, now in self.attempts().items() if run_id not in earlier), None
            )

        # A stage that is served from the cache can pass between two looks.
        order = [name for name, _ in MOMENTS]
        wanted = order[order.index(stage) :]
        while process.poll() is None and not any(name in (reached() or "") for name in wanted):
            time.sleep(0.01)
        time.sleep(delay)
        process.kill()
        assert process.wait() in (0, -9), "the run failed by itself"
        self.verify()
        return reached()

    def verify(self) -> None:
        """Every earlier run is unchanged, the newest is whole, and the analyst's table is there."""
        found = {}
        with reading(self.workspace / "cvd.duckdb") as connection:
            for name in (table["name"] for table in source_tables("results")):
                query = f"select run_id, count(*), sum(hash(t)) from results.{name} t group by 1"
                found |= {(name, row[0]): row[1:] for row in connection.execute(query).fetchall()}
            checks = """select (from mine) = 42,
                (select any_value(run_id) from report.table_2) = arg_max(run_id, run_number),
                (select seed from raw.study) = arg_max((settings->>'seed')::int, run_number),
                max((settings->>'seed')::int) from results.runs"""
            ((*passed, published_seed),) = connection.execute(checks).fetchall()
        runs = [run_id for name, run_id in found if name == "runs"]
        assert all(passed), passed
        assert all(
            (name, run_id) in found
            for name in ("metrics", "models", "shap_values")
            for run_id in runs
        )
        assert self.known.items() <= found.items(), "an earlier run changed"
        self.known, self.seed = found, published_seed + 1


def main(kills: int) -> None:
    rng, struck = random.Random(1), Counter[str]()
    with tempfile.TemporaryDirectory() as home:
        trial = Trial(Path(home))
        assert trial.launch().wait() == 0
        trial.start()
        while struck.total() < kills:
            stage, longest = rng.choice(MOMENTS)
            if stage == "ingest":
                for path in trial.data.iterdir():
                    path.touch()
            if killed_in := trial.kill(stage, rng.uniform(0, longest)):
                struck[killed_in] += 1
                print(f"{struck.total():>3} killed in {killed_in}: nothing lost", flush=True)
        assert trial.launch().wait() == 0
        trial.verify()
        copies = len(list((trial.workspace / "versions/cvd").iterdir()))
        print(
            f"Synthetic data. {kills} kills: {dict(struck)}. {trial.seed - 1} runs intact, "
            f"{copies} copies on disk."
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 32)

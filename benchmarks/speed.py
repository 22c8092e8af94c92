"""The product against the authors' recipe and the stock libraries, in one run on the same data.

python -m benchmarks.speed [SEED]
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import KNHANES, Cost, command, machine, show

COSTS = ["CPU s", "Wall s", "Peak GB"]
STACK = """
import glob, sys, polars as pl
years = [pl.read_parquet(path).select(pl.exclude("^zz_.*$")) for path in glob.glob(sys.argv[1])]
pl.concat(years, how="diagonal").write_csv(sys.argv[2])
"""


def commands(home: Path, seed: int, found: dict[str, Cost]) -> Iterator[list[str]]:
    data, small, one, whole = (home / name for name in ("data", "small", "one", "whole"))
    command(KNHANES, "synth", "--out", data, "--seed", seed)
    command(KNHANES, "synth", "--out", small, "--seed", seed, "--years", 2020, "--scale", 0.4)
    # Fills the caches that a machine makes once: compiled kernels and Prefect's empty database.
    command(KNHANES, "run", "--data", small, "--workspace", home / "warm", "--set", "effort=quick")
    query = "select count(*) from cohort.participants"
    direct = (
        f"import duckdb; print(duckdb.connect({str(whole / 'cvd.duckdb')!r}, "
        f"read_only=True).sql({query!r}))"
    )
    score = [
        KNHANES,
        "score",
        home / "people.csv",
        "--out",
        home / "scores.csv",
        "--workspace",
        whole,
    ]
    for name, arguments in {
        "`run`, one variant": [
            KNHANES,
            "run",
            "--data",
            data,
            "--workspace",
            one,
            "--set",
            "variants=selected_balanced",
        ],
        "`run`, four variants": [KNHANES, "run", "--data", data, "--workspace", whole],
        "`run` again, nothing changed": [KNHANES, "run", "--data", data, "--workspace", whole],
        "`run`, one year of 2,944 people": [
            KNHANES,
            "run",
            "--data",
            small,
            "--workspace",
            home / "year",
        ],
        "`score`, 97,622 raw rows, no reasons": [*score, "--contributions", 0],
        "`score`, with reasons": score,
        "`--help`": [KNHANES, "--help"],
        "`sql`": [KNHANES, "sql", query, "--workspace", whole],
        "The same query through `import duckdb`": [sys.executable, "-c", direct],
    }.items():
        if name.startswith("`score`,") and not score[2].exists():
            command(sys.executable, "-c", STACK, whole / "parquet/*.parquet", score[2])
        repeats = 1 if name.startswith(("`run`", "`score`")) else 7
        found[name] = min((command(*arguments) for _ in range(repeats)), key=lambda cost: cost.wall)
        yield [name, *found[name].cells()]


def main(seed: int = 7) -> None:
    print(machine())
    whole: dict[str, Cost] = {}
    with tempfile.TemporaryDirectory() as home:
        show("Whole commands", ["Command", *COSTS], commands(Path(home), seed, whole))

    # Imported late: a child process's peak memory starts from its parent's.
    from benchmarks import authors
    from benchmarks.stages import Stages
    from benchmarks.surveys import survey
    from flows.pipeline.workers import single_threaded
    from flows.study.loading import load_study

    single_threaded()
    warnings.simplefilter("ignore")
    stages = Stages(survey(load_study("cvd"), seed)[0])
    show(
        "Against stock libraries",
        ["Stage", *COSTS, "Stock way", *COSTS, "Ratio", "Quality"],
        stages.rows(),
    )

    recipe, aucs = authors.recipe(survey(load_study("paper"), seed)[0], stages.passed_vif, seed)
    recipe["Files to results"] = sum(recipe.values(), Cost())
    ours = stages.ours | {"Files to results": whole["`run`, one variant"]}
    rows = [
        [
            stage,
            *cost.cells(),
            *(
                [f"{ours[stage].cpu:,.2f}", f"{cost.cpu / ours[stage].cpu:,.0f}"]
                if stage in ours
                else ["", ""]
            ),
        ]
        for stage, cost in recipe.items()
    ]
    show("The authors' recipe, extrapolated", ["Stage", *COSTS, "Our CPU s", "Ratio"], rows)
    print(
        "\nTest AUC of its best sampled points: "
        + ", ".join(f"{name} {auc:.4f}" for name, auc in aucs.items())
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

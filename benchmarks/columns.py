"""How well a prepared table's columns are judged, on real people.

python -m benchmarks.columns DIR

DIR holds NHANES transport files, named like DEMO_J.xpt or DEMO_J.xpt.gz. Visits are planted:
real adults are entered again with their measurements a little changed.
"""

import sys
import tempfile
from collections import Counter
from functools import reduce
from pathlib import Path

import numpy as np
import polars as pl

from flows.ingest.formats import read_table
from flows.prepared.source import TableSource
from flows.prepared.study import prepare
from flows.study.settings import Study
from ml.errors import InputError

PARTS = ("DEMO", "MCQ", "BMX", "CBC", "BIOPRO", "TCHOL")
STEADY = ["RIAGENDR", "RIDAGEYR", "RIDRETH1", "BMXHT"]
CHANGING = ["BMXWT", "BMXWAIST", "LBXHGB", "LBXPLTSI", "LBXSCH", "LBXSTR", "LBXSLDSI", "LBXTC"]
NAMINGS = {
    "a text code": lambda who: [f"A{i:05}" for i in who],
    "a serial number": lambda who: who + 1,
    "a scattered number": lambda who: who * 7919 % 100_003 * 811 + 10**7,
    "no column": None,
}


def adults(folder: Path, cycle: str) -> pl.DataFrame:
    parts = [read_table(next(folder.glob(f"{part}_{cycle}.*"))).rows for part in PARTS]
    rows = reduce(lambda a, b: a.join(b, "SEQN"), parts).filter(pl.col("MCQ160A") <= 2)
    return rows.select(*STEADY, *CHANGING, y=pl.col("MCQ160A") == 1)


def verdict(people: pl.DataFrame, who: np.ndarray, naming: str, drift: float, path: Path) -> str:
    rng, rows = np.random.default_rng(len(who)), people[who]
    rows = rows.with_columns(
        (rows[name] * np.exp(rng.normal(0, drift, len(who)) * rows[name].log().std())).round(
            int((rows[name] % 1 != 0).any())
        )
        for name in CHANGING
    )
    if name := NAMINGS[naming]:
        rows = rows.with_columns(subject=pl.Series(name(who)))
    rows.write_csv(path)
    try:
        design = prepare(TableSource(path, "y"), Study(name="table")).batch.design
    except InputError as error:
        return "asked for --id" if "--id" in str(error) else "refused otherwise"
    if len(who) == len(set(who)):
        return "right" if design["psu"].n_unique() == len(who) else "grouped strangers"
    person = pl.Series(who[design["source_id"].cast(int).to_numpy() - 1])
    return "right" if design.group_by(person).n_unique()["psu"].max() == 1 else "MISSED"


def main(folder: Path) -> None:
    found: dict[tuple[str, str], Counter[str]] = {}
    with tempfile.TemporaryDirectory() as home:
        for seed, demo in enumerate(sorted(folder.glob("DEMO_?.*"))):
            people, rng = adults(folder, demo.name[5]), np.random.default_rng(seed)
            for count in (300, 3000):
                once = rng.permutation(len(people))[:count]
                visits = rng.permutation(np.repeat(np.arange(count), rng.integers(1, 5, count)))
                plans = {
                    "one row each": (np.arange(count), 0.0),
                    "visits, 0.1 SD apart": (visits, 0.1),
                    "visits, 0.5 SD apart": (visits, 0.5),
                }
                for plan, (who, drift) in plans.items():
                    for naming in NAMINGS:
                        said = verdict(people[once], who, naming, drift, Path(home, "a.csv"))
                        found.setdefault((plan, naming), Counter())[said] += 1
    for (plan, naming), verdicts in found.items():
        print(f"{plan:<22}{naming:<20}{dict(verdicts)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

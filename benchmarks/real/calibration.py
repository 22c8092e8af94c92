"""Each model's mean probability in new people, when it was trained on few."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from benchmarks.measure import show
from benchmarks.real.plasmode import plant
from ml.fitted import RECOMMENDED
from ml.models import CLASSIFIERS
from ml.people import People
from ml.procedure import Procedure
from ml.settings import Balancing, Recipe

SIZES = (260, 1500)  # of the whole table, of which a fifth would be the test set
POPULATION = 12_000
SHARE_OF_CASES = 0.2  # with far fewer, only a table that is rich in cases by chance could run
FOLDS, FEWEST_CASES = 5, 3  # in each fold; with fewer, a run is refused


def draw(real: People, size: int, seed: int) -> list[dict[str, object]]:
    people = plant(real, POPULATION, seed, seed % 2 == 1, SHARE_OF_CASES).people
    rng = np.random.default_rng(seed)
    count = round(0.8 * size)
    folds = np.arange(count) % FOLDS + 1
    while True:
        order = rng.permutation(len(people))
        training, others = (
            replace(people.take(order[:count]), fold=folds),
            people.take(order[count:]),
        )
        if np.bincount(folds, training.outcome * (training.copies > 0))[1:].min() >= FEWEST_CASES:
            break
    procedures = {
        " (balanced)": Procedure(list(CLASSIFIERS), Recipe(balancing=Balancing(), seed=seed), []),
        "": Procedure([*CLASSIFIERS, "logistic"], Recipe(seed=seed), [RECOMMENDED]),
    }
    return [
        {
            "model": name + variant,
            "size": size,
            "mean": np.average(
                model.probability(model.score(others.values)), weights=others.weight
            ),
            "sample": np.average(training.outcome, weights=training.weight),
            "population": np.average(others.outcome, weights=others.weight),
        }
        for variant, procedure in procedures.items()
        for name, model in procedure.fit(training).models_.items()
    ]


def ratios(rows: pl.DataFrame, to: str) -> str:
    found = (rows["mean"] / rows[to]).to_numpy()
    return f"{found.mean():.2f} ({found.std(ddof=1) / len(found) ** 0.5:.2f})"


def report(pool: Executor, real: People, seeds: range) -> None:
    draws = (rows for size in SIZES for rows in pool.map(partial(draw, real, size), seeds))
    found, bases = pl.DataFrame([row for rows in draws for row in rows]), ("population", "sample")
    show(
        f"Mean probability over prevalence, in {len(seeds)} draws: mean (standard error)",
        ["Model", *(f"{size:,} people, {to}'s" for size in SIZES for to in bases)],
        (
            [rows["model"][0], *(ratios(r, to) for r in rows.partition_by("size") for to in bases)]
            for rows in found.partition_by("model")
        ),
    )

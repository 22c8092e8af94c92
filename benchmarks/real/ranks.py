"""Whether the intervals of importance and rank hold the procedure's long-run values."""

from concurrent.futures import Executor
from functools import partial

import numpy as np
import polars as pl

from benchmarks.measure import show
from benchmarks.real.coverage import WIDTH, percent
from benchmarks.real.surveys import Population
from ml.explanation import stage, summaries
from ml.explanation.values import of_scores, with_references
from ml.fitted import RECOMMENDED
from ml.models import CLASSIFIERS
from ml.people import People
from ml.procedure import Procedure
from ml.replicates import Replicates
from ml.resampling import halves, ranks
from ml.resampling.refits import refits as refitted
from ml.settings import BUDGETS, Recipe, Selection

# PSUs, people and models
SETTINGS = [
    (30, 1500, ("lightgbm", "logistic")),
    (180, 6000, ("lightgbm", "logistic")),
    (180, 3000, (*CLASSIFIERS, "logistic")),
]


def factors(sample: People, strata: np.ndarray, names: tuple[str, ...], seed: int) -> pl.DataFrame:
    """As a run finds them, at standard effort."""
    recipe, budget = Recipe(seed=seed), BUDGETS["standard"]
    training, test = sample.take(sample.fold > 0), sample.take(sample.fold == 0)
    procedure = Procedure(names, recipe).fit(training)
    models = with_references({RECOMMENDED: procedure.models_[RECOMMENDED]}, training, budget, seed)
    people = stage.sample(test, budget.explained, seed)
    shap = of_scores(models, people.values)[RECOMMENDED]
    importance = summaries.importance(
        people.variables, summaries.mean_absolute(shap, people), summaries.directions(shap, people)
    )
    chosen = halves.choices(procedure, training, budget.refits)
    quick = Recipe(effort="quick", seed=seed)  # selection bears on no interval
    refits = refitted(models[RECOMMENDED], training, chosen, recipe, Selection(), quick)
    replicated = ranks.among_explained(shap, people, Replicates.draw(strata, test, 300, seed))
    found = ranks.uncertainty(importance, replicated, refits, len(np.unique(training.psu)))
    return importance.join(found, "variable")


def draw(real: People, truth: int, job: tuple[int, int]) -> pl.DataFrame:
    number, seed = job
    psus, size, names = SETTINGS[number]
    population = Population.planted(real, WIDTH, 1.0, truth + number)
    sample = population.sample(psus, size, np.random.default_rng([seed, number]))
    return factors(*sample, names, seed).with_columns(setting=number, seed=seed)


def summary(rows: pl.DataFrame) -> list[str]:
    """A survey is judged against the mean of the others."""

    def long_run(name: str) -> pl.Expr:
        return ((pl.sum(name) - pl.col(name)) / (pl.len() - 1)).over("variable")

    rows = rows.with_columns(true_share=long_run("share"), true_size=long_run("mean_abs_shap"))
    rows = rows.with_columns(true_rank=pl.col("true_share").rank(descending=True).over("seed"))
    is_top = pl.col("true_rank") <= 5
    holds_share = pl.col("true_share").is_between("share_low", "share_high")
    holds_rank = pl.col("true_rank").is_between("rank_low", "rank_high")
    by_survey = rows.group_by("seed").agg(
        size=pl.col("true_size").is_between("ci_low", "ci_high").mean(),
        share=holds_share.mean(),
        top_share=holds_share.filter(is_top).mean(),
        rank=holds_rank.mean(),
        top_rank=holds_rank.filter(is_top).mean(),
    )
    psus, size, names = SETTINGS[rows["setting"][0]]
    top = (
        rows.filter(pl.col("true_rank") <= 3)
        .group_by("true_rank")
        .agg(pl.median("rank_low", "rank_high"))
    )
    return [
        f"{len(by_survey)} of {size:,} people in {psus} PSUs, {len(names)} models",
        *map(percent, by_survey.drop("seed")),
        ", ".join(f"{low:g}-{high:g}" for _, low, high in top.sort("true_rank").iter_rows()),
    ]


def report(pool: Executor, real: People, seeds: range) -> None:
    jobs = [
        (number, seed)
        for number, (*_, names) in enumerate(SETTINGS)
        for seed in seeds[: len(seeds) * 2 // len(names)]
    ]
    found = pl.concat(pool.map(partial(draw, real, seeds.start), jobs))
    show(
        "Coverage of the long-run values by 95% intervals (Monte Carlo error)",
        ["Surveys", "Importance", "Share", "… top five", "Rank", "… top five", "Top three's ranks"],
        map(summary, found.partition_by("setting")),
    )


def report_halves(pool: Executor, real: People, strata: np.ndarray, seed: int) -> None:
    """The real outcome, in alternate strata, with every model."""
    parts = [real.take(strata[real.psu] % 2 == k) for k in (0, 1)]
    jobs = [pool.submit(factors, part, strata, SETTINGS[-1][-1], seed) for part in parts]
    first, second = (job.result() for job in jobs)
    both = first.join(second, "variable", suffix="_2").sort(pl.col("rank") + pl.col("rank_2"))

    def overlapping(name: str) -> str:
        low, high = (pl.col(f"{name}_{end}", f"{name}_{end}_2") for end in ("low", "high"))
        count = len(both.filter(pl.max_horizontal(low) <= pl.min_horizontal(high)))
        return f"{count} of {len(both)} {name} intervals overlap"

    show(
        f"Two disjoint halves: {overlapping('rank')}, and {overlapping('share')}",
        ["Variable", "Rank in one half", "In the other"],
        (
            [r["variable"]]
            + [f"{r[f'rank{k}']} ({r[f'rank_low{k}']}-{r[f'rank_high{k}']})" for k in ("", "_2")]
            for r in both.head(6).to_dicts()
        ),
    )

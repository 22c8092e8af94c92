"""Whether intervals hold what they should, over repeated surveys of real people.

Many repeats are needed, so the models are cheap ones.
"""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import polars as pl

from benchmarks.measure import show
from benchmarks.real.surveys import Population
from ml import roc
from ml.evaluation.metrics import metrics
from ml.evaluation.predictions import Predictions
from ml.fitted import RECOMMENDED
from ml.people import People
from ml.procedure import Procedure
from ml.replicates import Replicates
from ml.resampling import outer_folds
from ml.settings import Fitting, Recipe

DESIGNS = {14: 1400, 30: 3000, 180: 1400}  # PSUs: people
STRENGTHS = (0.25, 0.5, 1.0)  # the largest effect, as a log odds ratio per standard deviation
WIDTH = 20
CHEAP = Recipe(Fitting(survey_weights=0, reduce_skew=False), effort="quick")
NOISE_PEOPLE, NOISE_VARIABLES = 500, 150


def percent(values: Iterable[float]) -> str:
    """The mean over independent surveys, with its Monte Carlo error."""
    found = 100 * np.array(list(values), float)
    if len(found) < 2:
        return "none given"
    return f"{found.mean():.1f}% ({found.std(ddof=1) / len(found) ** 0.5:.1f})"


def headline(
    procedure: Procedure, sample: People, strata: np.ndarray
) -> tuple[dict[str, float], Procedure]:
    """The cross-validated AUC as a run finds it, and the procedure that it would publish."""
    everyone = sample.with_test_fold()
    *folds, test = everyone.folds
    procedure.fit(everyone.take(everyone.fold != test))
    rows = pl.concat(
        [
            *(outer_folds.without(fold, procedure, everyone, [RECOMMENDED]) for fold in folds),
            outer_folds.verdicts({RECOMMENDED: procedure.models_[RECOMMENDED]}, everyone, test),
        ]
    )
    predictions = outer_folds.out_of_sample(rows, everyone)
    pooled = {"pooled": roc.auc(predictions.probability, everyone)}
    return auc_of(predictions, everyone, strata) | pooled, procedure


def auc_of(predictions: Predictions, people: People, strata: np.ndarray) -> dict[str, float]:
    rows = metrics(predictions, people, Replicates.draw(strata, people, 300, 0))
    return rows.filter(metric="auc")["estimate", "ci_low", "ci_high"].row(0, named=True)


def auc_draws(real: People, truth: int, job: tuple[int, float, range]) -> pl.DataFrame:
    psus, strength, seeds = job
    population = Population.planted(real, WIDTH, strength, truth + STRENGTHS.index(strength))
    census, rows = population.census(), []
    for seed in seeds:
        rng = np.random.default_rng([seed, psus, round(100 * strength)])
        sample, strata = population.sample(psus, DESIGNS[psus], rng)
        found, procedure = headline(Procedure(["logistic"], CHEAP), sample, strata)
        model, test = procedure.models_[RECOMMENDED], sample.take(sample.fold == 0)
        split = auc_of(Predictions.of(model, test), test, strata)
        true_auc = roc.auc(np.tile(model.score(population.people.values), 2), census)
        about = {"psus": psus, "strength": strength, "truth": true_auc}
        rows.append(about | found | {f"test_{name}": value for name, value in split.items()})
    limits = dict.fromkeys(["ci_low", "ci_high", "test_ci_low", "test_ci_high"], pl.Float64)
    return pl.DataFrame(rows, schema_overrides=limits)


def report_auc(pool: Executor, real: People, seeds: range) -> None:
    jobs = [(*job, seeds[k::2]) for job in product(DESIGNS, STRENGTHS) for k in (0, 1)]
    truth = pl.col("truth")
    found = pl.concat(pool.map(partial(auc_draws, real, seeds.start), jobs)).with_columns(
        holds=truth.is_between("ci_low", "ci_high"),
        holds_mean=truth.mean().over("psus", "strength").is_between("ci_low", "ci_high"),
        test_holds=truth.is_between("test_ci_low", "test_ci_high"),
    )

    def row(name: str, rows: pl.DataFrame) -> list[str]:
        return [
            name,
            f"{rows['truth'].mean():.3f}",
            f"{(rows['estimate'] - rows['truth']).mean():+.3f}",
            *(percent(rows[c].drop_nulls()) for c in ("holds", "holds_mean", "test_holds")),
            f"{rows['holds'].count()} / {rows['test_holds'].count()} of {len(rows)}",
        ]

    show(
        "Coverage of the AUC's 95% interval (Monte Carlo error)",
        ["Surveys", "True AUC", "Bias", "Headline", "… of the long-run AUC", "Test set", "Given"],
        [row(f"{rows['psus'][0]} PSUs", rows) for rows in found.partition_by("psus")]
        + [row(f"Effects up to {r['strength'][0]}", r) for r in found.partition_by("strength")],
    )


def noise_draw(real: People, seed: int) -> dict[str, float]:
    """Real variables, each shuffled, and an outcome that depends on nothing."""
    rng = np.random.default_rng(seed)
    sample, strata = Population.with_margin(real, np.zeros(len(real))).sample(50, NOISE_PEOPLE, rng)
    columns = rng.integers(len(real.variables), size=NOISE_VARIABLES)
    names = tuple(f"noise {k}" for k in range(NOISE_VARIABLES))
    values = rng.permuted(sample.values[:, columns], axis=0)
    sample = replace(sample, variables=names, values=values, categorical=())
    found, procedure = headline(Procedure(["lightgbm", "logistic"], CHEAP), sample, strata)
    return found | {"inner": procedure.summary_["cv_auc"][-1]}


def report_noise(pool: Executor, real: People, seeds: range) -> None:
    found = pl.DataFrame(list(pool.map(partial(noise_draw, real), seeds)))
    names = {
        "estimate": "Headline",
        "pooled": "Probabilities pooled as they are",
        "inner": "`cv_auc`",
    }
    holds = (found["ci_low"] <= 0.5) & (found["ci_high"] >= 0.5)
    show(
        f"AUC on pure noise, with {NOISE_VARIABLES} variables and {NOISE_PEOPLE} people",
        [*names.values(), "Headline intervals that hold 0.5"],
        [
            [
                f"{(x := found[n].to_numpy()).mean():.3f} ({x.std() / len(x) ** 0.5:.3f})"
                for n in names
            ]
            + [percent(holds.drop_nulls())]
        ],
    )

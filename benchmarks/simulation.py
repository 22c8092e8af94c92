"""How the studies `cvd` and `paper` behave over many synthetic surveys whose truth is known.

python -m benchmarks.simulation [FULL_SIZE_SURVEYS] [SMALL_SURVEYS]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context

import numpy as np
from scipy import stats

from benchmarks.measure import machine, show
from flows.pipeline import workers
from flows.pipeline.learning import Learning
from flows.study.loading import load_study
from flows.synthetic import truth
from flows.synthetic.cohorts import survey
from ml import logistic, roc
from ml.evaluation.predictions import Predictions
from ml.parallel import serial
from ml.people import People
from ml.procedure import Procedure
from ml.selection.stage import select
from ml.survey.regression import Regression

STUDIES = ("cvd", "paper")
FIRST_SEED = 100  # lower seeds were used while choosing the defaults
SMALL_YEARS = (2017, 2018)
RARE = "has_irregular_pulse"
CAUSES = [name for name in truth.TERMS if " " not in name]


def learning_from(name: str, seed: int, **size: object) -> tuple[Learning, object]:
    workers.single_threaded()
    cohort, true_values = survey(load_study(name, {"seed": seed}), seed, **size)
    return Learning(cohort, lambda _, stage, *given: stage(*given, serial)), true_values


def full_size(name: str, seed: int) -> dict[str, list[float]]:
    learning, true_values = learning_from(name, seed)
    cohort, study = learning.cohort, learning.cohort.study
    # The paper's forest is slow, so it runs at quick effort.
    recipe = replace(study.recipe(True), effort="quick" if name == "paper" else "standard")
    selection = select(cohort.training.only(study.candidates), {}, study.selection, recipe)
    kept = dict(selection["variable", "is_kept"].iter_rows())

    rows = np.unique(cohort.side("train")[1])
    terms = truth.terms(true_values[rows])
    fit = Regression(cohort.people(rows), cohort.strata).fit(stats.zscore(terms.to_numpy()))
    z = dict(zip(terms.columns, fit.estimate / np.sqrt(fit.covariance.diagonal()), strict=True))
    strong = [name for name in z if name in kept and abs(z[name]) >= 5]
    found = {
        "noise": [kept[v] for v in truth.NOISE],
        "strong": [kept[v] for v in strong],
        "rare": [kept[v] for v in strong if v == RARE],
    }

    trained, test = learning.train("selected_balanced", selection)["models"], cohort.test
    best_possible = roc.auc(
        true_values["true_probability"].to_numpy()[cohort.side("test")[1]], test
    )
    for ((model_name, _), model), cv_auc in zip(
        learning.trained(trained).models().items(), trained["cv_auc"], strict=True
    ):
        predictions = Predictions.of(model, test)
        auc, margin = roc.auc(predictions.score, test), logistic.logit(predictions.probability)
        found[f"{model_name} cv"] = [cv_auc - auc]
        found[f"{model_name} truth"] = [best_possible - auc]
        found[f"{model_name} slope"] = [logistic.line(margin, test.outcome, test.weight)[1]]
        found[f"{model_name} level"] = [
            np.average(predictions.probability, weights=test.weight)
            / np.average(test.outcome, weights=test.weight)
        ]
    return found


@cache
def population() -> People:
    cohort, _ = survey(load_study("cvd"), FIRST_SEED - 1, 10, SMALL_YEARS)
    return cohort.people(cohort.eligible_rows).only(CAUSES)


def small(name: str, seed: int) -> dict[str, list[float]]:
    """Whether the interval holds the fitted model's AUC in a large, independent population."""
    learning, _ = learning_from(name, seed, years=SMALL_YEARS)
    procedure = Procedure(["age_sex"], learning.cohort.study.recipe(False), [])
    model = procedure.fit(learning.cohort.training.only(CAUSES)).models_["age_sex"]
    test, replicates = learning.cohort.test, learning.test.replicates()
    aucs = roc.Roc.of(Predictions.of(model, test).score, test, replicates).auc()
    found = replicates.interval(aucs, test, is_share=True)
    target = roc.auc(model.score(population().values), population())
    return {"covered": [found["ci_low"][0] <= target <= found["ci_high"][0]]}


def main(full_surveys: int = 20, small_surveys: int = 300) -> None:
    found: dict[str, dict[str, list[float]]] = {name: {} for name in STUDIES}
    with ProcessPoolExecutor(workers.cores(), get_context("spawn")) as pool:
        jobs = [
            (name, pool.submit(work, name, FIRST_SEED + i))
            for work, count in ((full_size, full_surveys), (small, small_surveys))
            for i in range(count)
            for name in STUDIES
        ]
        for done, (name, job) in enumerate(jobs, start=1):
            print(f"{done} of {len(jobs)}", file=sys.stderr, end="\r")
            for key, values in job.result().items():
                found[name].setdefault(key, []).extend(values)

    def share(label: str, key: str) -> list[str]:
        counts = [(int(sum(found[name][key])), len(found[name][key])) for name in STUDIES]
        return [label, *(f"{hits / max(of, 1):.1%} ({hits} of {of})" for hits, of in counts)]

    def mean(label: str, key: str) -> list[str]:
        samples = [np.array(found[name][key]) for name in STUDIES]
        return [label, *(f"{x.mean():.3f} ({x.std(ddof=1) / len(x) ** 0.5:.3f})" for x in samples)]

    rows = [
        share("Noise variables kept", "noise"),
        share("True factors kept, where the size of z is 5 or more", "strong"),
        share("Of those, the rare one (irregular pulse, 1.5%)", "rare"),
        share("Coverage of the 95% AUC interval", "covered"),
    ]
    labels = {"cv": "Cross-validated less test AUC", "truth": "True model's less test AUC"}
    labels |= {"slope": "Calibration slope", "level": "Mean probability over prevalence"}
    rows += [
        mean(f"{label}: {m}", f"{m} {key}")
        for key, label in labels.items()
        for m in load_study("cvd").models
    ]
    print("Synthetic data.", machine())
    show(
        f"{full_surveys} full-size and {small_surveys} small surveys; mean (standard error)",
        ["", *STUDIES],
        rows,
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

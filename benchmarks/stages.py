"""The product's stages on one core, and its own code beside the stock way, with its quality."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import stock
from benchmarks.measure import COSTS, Cost, show, timed
from flows.pipeline.cohort import Cohort
from ml import roc
from ml.estimators import score_of
from ml.evaluation.metrics import metrics
from ml.evaluation.predictions import Predictions
from ml.explanation import paths
from ml.explanation.paths import shap_values
from ml.explanation.reference import enough, references_for
from ml.fitted import Model, Reference
from ml.procedure import Procedure
from ml.replicates import Replicates
from ml.selection.stage import select
from ml.settings import BUDGETS

BUDGET = BUDGETS["standard"]
CHECKED = 50  # people whose SHAP values are compared with the reference
BACKGROUNDS = (100, 1600)
MAX_ERROR, MAX_TOP_ERROR = 0.10, 0.03


@dataclass(frozen=True)
class Tried:
    way: str
    cost: Cost
    error: float
    top_error: float
    background: int

    @property
    def is_accurate(self) -> bool:
        return self.error <= MAX_ERROR and self.top_error <= MAX_TOP_ERROR


@dataclass
class Stages:
    cohort: Cohort
    ours: dict[str, Cost] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)
    passed_vif: list[str] = field(default_factory=list)

    def row(self, stage: str, ours: Cost, theirs: Cost, way: str, quality: str) -> list[str]:
        self.ours[stage] = ours
        return [stage, *ours.cells(), way, *theirs.cells(), f"{theirs.cpu / ours.cpu:.1f}", quality]

    def learn(self) -> None:
        """Times selection and each model's tuning, for the main variant."""
        study, people = self.cohort.study, self.cohort.training.only(self.cohort.study.candidates)
        recipe = study.recipe(is_balanced=True)
        self.ours["Boruta"], rows = timed(select, people, {}, study.selection, recipe)
        self.kept = rows.filter("is_kept")["variable"].to_list()
        self.passed_vif = rows.drop_nulls("trials")["variable"].to_list()
        for name in study.models:
            cost, procedure = timed(Procedure([name], recipe, []).fit, people.only(self.kept))
            self.ours[f"Tuning, {name}"], self.models[name] = cost, procedure.models_[name]

    def shap(self, name: str) -> list[str]:
        rng, training = np.random.default_rng(0), self.cohort.training.only(self.kept)
        model = self.models[name]
        classifier, prepare = model.members[0].classifier, model.preparation.transform
        owners = model.preparation.owners_
        population, share = prepare(training.values), training.weight / training.weight.sum()
        people = prepare(
            rng.permutation(self.cohort.test.only(self.kept).values)[: BUDGET.explained]
        )
        # The reference: every training person as background, each with a pair of orders.
        orders = rng.permuted(np.tile(np.arange(len(self.kept)), (len(share), 1)), axis=1)
        parts = [slice(i, i + 2000) for i in range(0, len(share), 2000)]
        exact = sum(
            shap_values(
                classifier,
                owners,
                Reference(population[p], share[p], orders[p], 0, 0),
                people[:CHECKED],
            )
            for p in parts
        )
        top = np.argsort(-np.abs(exact).mean(axis=0))[:10]

        def errors(found: np.ndarray) -> tuple[float, float]:
            each = np.linalg.norm(found[:CHECKED] - exact, axis=1) / np.linalg.norm(exact, axis=1)
            sizes = np.abs(found[:CHECKED, top]).mean(axis=0) / np.abs(exact[:, top]).mean(axis=0)
            return float(each.mean()), float(np.abs(sizes - 1).max())

        def stock_ways() -> Iterator[Tried]:
            """Each way against ever larger backgrounds, until it meets both limits."""
            for way in stock.explainers(name, classifier, population[:2]):
                for size in BACKGROUNDS:
                    background = population[rng.choice(len(share), size, p=share)]
                    explain = stock.explainers(name, classifier, background)[way]
                    explain(people[:2])  # compiling
                    timed_on = people if way == "woodelf" else people[:CHECKED]
                    cost, found = timed(explain, timed_on)
                    found = found @ np.eye(len(self.kept))[owners]
                    label = f"{way}, {size:,} rows{'' if timed_on is people else ' (extrapolated)'}"
                    yield (
                        tried := Tried(
                            label, cost * (len(people) / len(timed_on)), *errors(found), size
                        )
                    )
                    if tried.is_accurate:
                        break

        choosing, ladder = timed(
            references_for, classifier, owners, population, training.weight, BUDGET, rng
        )
        chosen = enough(ladder, classifier)
        walking, found = timed(shap_values, classifier, owners, chosen, people)
        ours = choosing + walking
        ways = sorted(stock_ways(), key=lambda tried: tried.cost.cpu)
        best = next(t for t in ways if t.is_accurate or t.background == BACKGROUNDS[-1])
        quality = "Error {:.1%} per person, {:.1%} in the top ten; ".format(*errors(found))
        quality += f"stock {best.error:.1%} and {best.top_error:.1%}"
        if name in ("random_forest", "lightgbm"):
            asking = paths.Paths(classifier, owners)
            asking.walker = partial(partial, paths.by_predicting, partial(score_of, classifier))
            cost, _ = timed(asking.steps, people, chosen.rows, chosen.orders)
            quality += (
                f". The paths take {walking.cpu:.1f} s, and {cost.cpu:.1f} s by predict_proba"
            )
        return self.row(f"SHAP, {name}", ours, best.cost, best.way, quality)

    def intervals(self) -> list[str]:
        test, found = (
            self.cohort.test,
            [Predictions.of(model, self.cohort.test) for model in self.models.values()],
        )

        def all_metrics() -> Replicates:
            replicates = Replicates.draw(self.cohort.strata, test, 1000, 0)
            for predictions in found:
                metrics(predictions, test, replicates)
            return replicates

        ours, replicates = timed(all_metrics)
        theirs, _ = timed(stock.auc_interval, test, found[0].score, 100)
        weights = (
            test.weight[:, None]
            * replicates.multipliers[np.searchsorted(replicates.psus, test.psu), :20]
        )
        expected = [roc_auc_score(test.outcome, found[0].score, sample_weight=w) for w in weights.T]
        gap = np.abs(roc.Roc.of(found[0].score, test, replicates).auc()[:20] - expected).max()
        quality = f"17 metrics against stock's one. AUCs differ by {gap:.0e} on the same replicates"
        return self.row(
            "Intervals", ours, theirs * 10 * len(found), "scipy bootstrap (extrapolated)", quality
        )

    def report(self, title: str, with_intervals: bool) -> None:
        self.learn()
        rows = list(map(self.shap, self.cohort.study.models))
        rows += [self.intervals()] if with_intervals else []
        show(title, ["Stage", *COSTS, "Stock way", *COSTS, "Ratio", "Quality"], rows)

"""Each heavy stage of the product beside the stock way, on one core, with its quality."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import roc_auc_score

from benchmarks import stock
from benchmarks.measure import Cost, timed
from flows.pipeline.cohort import Cohort
from flows.synthetic.truth import NOISE
from ml import boosters, roc
from ml.evaluation.metrics import metrics
from ml.evaluation.stage import predict
from ml.explanation.paths import shap_values
from ml.explanation.reference import reference_for
from ml.replicates import Replicates
from ml.scorers.model import Model, Reference, Scorer, from_bytes
from ml.selection.stage import select
from ml.settings import BUDGETS
from ml.training import tree_export
from ml.training.folds import ALL, Fold, make_fold
from ml.training.registry import FAMILIES
from ml.training.stage import train

BUDGET = BUDGETS["standard"]
CHECKED = 150  # people whose SHAP values are compared with the reference
BACKGROUNDS = (25, 100, 400, 1600)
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

    def boruta(self) -> list[str]:
        study, people = self.cohort.study, self.cohort.training.only(self.cohort.study.candidates)

        def selection(budget):
            return select(people, {}, study.selection, study.balancing, budget, study.seed)

        full = selection(replace(BUDGET, boruta_trials=1000))
        ours, rows = timed(selection, BUDGET)
        self.kept = rows.filter("is_kept")["variable"].to_list()
        self.passed_vif = rows.drop_nulls("trials")["variable"].to_list()
        theirs, kept = timed(stock.boruta, people.only(self.passed_vif), study.seed)
        differs = rows["is_kept"] != full["is_kept"]
        quality = (
            f"{rows['trials'].max()} trials; {differs.sum()} verdicts differ from 1,000 trials', "
            f"{(differs & ~rows['is_borderline']).sum()} of them unmarked. Kept {len(self.kept)}, "
            f"stock {len(kept)}; noise {len(set(self.kept) & set(NOISE))}, stock "
            f"{len(set(kept) & set(NOISE))}"
        )
        return self.row("Boruta", ours, theirs, "BorutaPy", quality + ". Ours includes VIF")

    def final_fold(self) -> Fold:
        study = self.cohort.study
        return make_fold(
            self.cohort.training.only(self.kept), ALL, study.balancing, None, study.seed
        )

    def tuning(self, name: str) -> list[str]:
        study = self.cohort.study
        people, test = self.cohort.training.only(self.kept), self.cohort.test.only(self.kept)
        train(
            people.take(np.arange(9000)), [name], study.balancing, "quick", 0
        )  # imports, compiling
        ours, tables = timed(train, people, [name], study.balancing, "standard", study.seed)
        self.models[name] = from_bytes(tables["models"]["arrays"][0])
        theirs, score = timed(stock.tune, name, people)
        aucs = (roc.auc(scores(test.values), test) for scores in (self.models[name].score, score))
        quality = "Test AUC {:.4f}; stock {:.4f}".format(*aucs)
        return self.row(f"Tuning, {name}", ours, theirs, "HalvingGridSearchCV", quality)

    def shared_model(self, name: str) -> tuple[Scorer, object]:
        """One fitted model in our form and, for trees, as the stock explainers read it."""
        rows, point = self.final_fold().rows, FAMILIES[name].candidates[0]
        if name == "lightgbm":
            booster = boosters.grow({"objective": "binary"} | point, rows, 0)
            return tree_export.from_lightgbm(booster, is_boosted=True), booster
        if name == "random_forest":
            shape = {
                "max_depth": point["max_depth"],
                "max_leaf_nodes": point["leaves"],
                "random_state": 0,
            }
            forest = RandomForestRegressor(
                point["trees"],
                max_samples=point["rows_per_tree"],
                max_features=point["variables_per_split"],
                **shape,
            )
            return tree_export.from_scikit_learn(
                forest.fit(rows.values, rows.outcome, rows.weight)
            ), forest
        return self.models[name].scorers[0], None

    def shap(self, name: str) -> list[str]:
        rng, training = np.random.default_rng(0), self.cohort.training.only(self.kept)
        (scorer, library_model), prepare = (
            self.shared_model(name),
            self.models[name].preparation.apply,
        )
        population, share = prepare(training.values), training.weight / training.weight.sum()
        people = prepare(
            rng.permutation(self.cohort.test.only(self.kept).values)[: BUDGET.explained]
        )
        # The reference: every training person as background, each with a pair of orders.
        orders = rng.permuted(np.tile(np.arange(len(self.kept)), (len(share), 1)), axis=1)
        parts = [slice(i, i + 2000) for i in range(0, len(share), 2000)]
        exact = sum(
            shap_values(
                scorer, Reference(population[p], share[p], orders[p], 0, 0), people[:CHECKED]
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
            for way in stock.explainers(name, scorer.score, library_model, population[:2]):
                for size in BACKGROUNDS:
                    background = population[rng.choice(len(share), size, p=share)]
                    explain = stock.explainers(name, scorer.score, library_model, background)[way]
                    explain(people[:2])  # compiling
                    timed_on = people if way == "woodelf" else people[:CHECKED]
                    cost, found = timed(explain, timed_on)
                    label = f"{way}, {size:,} rows" + " (extrapolated)" * (timed_on is not people)
                    yield (
                        tried := Tried(
                            label, cost * (len(people) / len(timed_on)), *errors(found), size
                        )
                    )
                    if tried.is_accurate:
                        break

        ours, found = timed(
            lambda: shap_values(
                scorer, reference_for(scorer, population, training.weight, BUDGET, rng), people
            )
        )
        ways = sorted(stock_ways(), key=lambda tried: tried.cost.cpu)
        best = next(t for t in ways if t.is_accurate or t.background == BACKGROUNDS[-1])
        rough = next((t for t in ways if t.error <= MAX_ERROR), best)
        quality = "Error {:.1%} per person, {:.1%} in the top ten; ".format(*errors(found))
        quality += f"stock {best.error:.1%} and {best.top_error:.1%}. "
        quality += (
            f"At {rough.error:.0%} and {rough.top_error:.0%}, stock takes {rough.cost.cpu:.1f} s"
        )
        return self.row(f"SHAP, {name}", ours, best.cost, best.way, quality)

    def intervals(self) -> list[str]:
        test, found = (
            self.cohort.test,
            [predict(model, self.cohort.test) for model in self.models.values()],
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

    def rows(self) -> Iterator[list[str]]:
        yield self.boruta()
        yield from map(self.tuning, self.cohort.study.models)
        yield from map(self.shap, self.cohort.study.models)
        yield self.intervals()

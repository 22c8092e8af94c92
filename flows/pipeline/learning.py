"""What each learned stage is given of the cohort and the study. That is also its cache's key."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from flows.pipeline.cohort import Cohort
from flows.study.settings import Study
from ml.explanation.stage import DISCUSSED
from ml.fitted import RECOMMENDED
from ml.people import People
from ml.procedure import ENSEMBLE, Procedure
from ml.records import Tables
from ml.selection.stage import KEPT_ANYWAY
from ml.settings import BUDGETS, FRAMINGHAM_VARIABLES, Variant
from ml.stages.evaluate import evaluate
from ml.stages.explain import explain
from ml.stages.given import Tested, Trained
from ml.stages.select import select
from ml.stages.train import train

Cached = Callable[..., Tables]  # as `Run.cached`
PLAIN: Variant = "plain"  # also that of the recommended model and the baselines
BASIC, BASIC_VARIABLES = "age_sex", ("age", "is_female")


def of_variant(tables: Tables, variant: str) -> Tables:
    return {
        name: rows.with_columns(variant=pl.lit(variant)) if "model" in rows.columns else rows
        for name, rows in tables.items()
    }


def available(selection: pl.DataFrame) -> pl.DataFrame:
    return selection.filter(pl.col("dropped_by").ne_missing("availability"))


def about_selection(selection: pl.DataFrame) -> list[str]:
    notes = []
    if len(absent := selection.filter(dropped_by="availability")):
        listed = ", ".join(
            f"{name} ({why})" for name, why in absent["variable", "detail"].iter_rows()
        )
        notes.append(f"Left out: {listed}.")
    if KEPT_ANYWAY in selection["detail"]:
        notes.append(f"{KEPT_ANYWAY}.")
    return notes


@dataclass(frozen=True)
class Learning:
    """Each procedure goes by a name: a variant's, "recommended" for the plain one, or "age_sex"."""

    cohort: Cohort
    cached: Cached

    @property
    def study(self) -> Study:
        return self.cohort.study

    @property
    def procedures(self) -> list[str]:
        """In the order of the report."""
        names = [
            RECOMMENDED if v == PLAIN else v for v in dict.fromkeys([*self.study.variants, PLAIN])
        ]
        return [*names, BASIC] if self.basics else names

    @property
    def basics(self) -> list[str]:
        """The variables of the age-and-sex baseline, if there is to be one."""
        training = self.cohort.training
        if BASIC not in self.study.baselines:
            return []
        names = [name for name in BASIC_VARIABLES if name in training.variables]
        return [name for name, (low, high) in training.only(names).ranges.items() if low < high]

    def narrowed(self, people: People, *others: str) -> People:
        """Without the variables that only an exposure needs."""
        wanted = {*self.study.candidates, *BASIC_VARIABLES, *others}
        return people.only([name for name in people.variables if name in wanted])

    def tested(self, people: People, rows: np.ndarray, strata: np.ndarray) -> Tested:
        study = self.study
        return Tested(
            self.narrowed(people, *(FRAMINGHAM_VARIABLES if study.has_framingham else ())),
            strata,
            self.cohort.domains[rows],
            study.evaluation.replicates,
            study.seed,
            study.is_by_row,
            study.has_framingham,
        )

    @property
    def test(self) -> Tested:
        return self.tested(self.cohort.test, self.cohort.side("test")[1], self.cohort.test_strata)

    def trained(self, rows: pl.DataFrame) -> Trained:
        is_from_test = self.study.evaluation.threshold_from == "test"
        test = self.narrowed(self.cohort.test) if is_from_test else None
        return Trained(rows["model", "variant", "arrays"], test)

    def select(self) -> Tables:
        study, cohort = self.study, self.cohort
        unavailable = {
            name: why for name, why in cohort.unavailable.items() if name in study.candidates
        }
        people, recipe = cohort.training.only(study.candidates), study.recipe(is_balanced=True)
        return self.cached("select", select, people, unavailable, study.selection, recipe)

    def procedure(self, name: str) -> Procedure:
        """The recommended one also fits the spline logistic."""
        study, calibrate = self.study, self.study.evaluation.calibrate
        names, recipe = list(study.models), study.recipe("balanced" in name)
        if name == BASIC:
            return Procedure([BASIC], recipe, [], calibrate)
        combinations = [ENSEMBLE] if study.ensemble and len(names) > 1 else []
        if name == RECOMMENDED:
            names, combinations = [*names, "logistic"], [*combinations, RECOMMENDED]
            if PLAIN not in study.variants and study.effort == "exhaustive":
                recipe = replace(recipe, effort="standard")
        return Procedure(names, recipe, combinations, calibrate)

    def variables(self, name: str, selection: pl.DataFrame) -> list[str]:
        if name == BASIC:
            return self.basics
        rows = selection.filter("is_kept") if "selected" in name else available(selection)
        return rows["variable"].to_list()

    def train(self, name: str, selection: pl.DataFrame) -> Tables:
        """Of its models, only those that are reported."""
        study, people = self.study, self.cohort.training.only(self.variables(name, selection))
        has_refits = name == RECOMMENDED and study.evaluation.refit and not study.is_by_row
        refits = BUDGETS[study.effort].refits if has_refits else 0
        tables = self.cached(f"train {name}", train, name, people, self.procedure(name), refits)
        tables = of_variant(tables, PLAIN if name in (RECOMMENDED, BASIC) else name)
        return tables | {"models": self.reported(tables["models"])}

    def reported(self, models: pl.DataFrame) -> pl.DataFrame:
        """In the order of the report: the variants, the recommended model, the baselines."""
        study = self.study
        keys = [(name, v) for v in study.variants for name in [*study.models, ENSEMBLE]]
        keys += [(name, PLAIN) for name in (RECOMMENDED, *sorted(study.baselines, reverse=True))]
        wanted = pl.DataFrame(keys, ["model", "variant"], orient="row")
        return wanted.join(models, wanted.columns, maintain_order="left")

    def evaluate(self, models: pl.DataFrame) -> Tables:
        study, rows = self.study, self.reported(models)
        headline = [
            (name, variant)
            for name, variant in rows["model", "variant"].iter_rows()
            if variant == study.variants[0] or name in (RECOMMENDED, *study.baselines)
        ]
        return self.cached("evaluate", evaluate, self.trained(rows), self.test, headline)

    def explain(self, name: str, models: pl.DataFrame) -> Tables:
        cohort, study = self.cohort, self.study
        test = None if name == BASIC else self.narrowed(cohort.test, *DISCUSSED)
        given = (
            self.trained(models),
            self.narrowed(cohort.training),
            test,
            BUDGETS[study.effort],
            study.seed,
        )
        return of_variant(
            self.cached(f"explain {name}", explain, name, *given), models["variant"][0]
        )

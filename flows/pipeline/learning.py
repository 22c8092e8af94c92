"""The learned stages: what each is given, and what its cached result depends on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from flows.pipeline import forecast
from flows.pipeline.cache import Tables
from flows.pipeline.cohort import Cohort
from ml.evaluation.stage import Key, evaluate
from ml.explanation import stage as explanation
from ml.parallel import Runner
from ml.replicates import Replicates
from ml.roc import Roc
from ml.scorers.model import Model, from_bytes, to_bytes
from ml.selection.stage import select
from ml.settings import BUDGETS, Variant
from ml.training.stage import train

# Runs a stage, or finds it cached: its name, all that it depends on, and how to compute it.
RunStage = Callable[[str, object, Callable[[Runner], Tables]], Tables]
BASELINE_VARIANT = "plain"


def stack(parts: list[Tables]) -> Tables:
    names = dict.fromkeys(name for part in parts for name in part)
    return {
        name: pl.concat([part[name] for part in parts if name in part], how="diagonal_relaxed")
        for name in names
    }


def of_variant(tables: Tables, variant: str) -> Tables:
    return {name: rows.with_columns(variant=pl.lit(variant)) for name, rows in tables.items()}


@dataclass(frozen=True)
class Learning:
    cohort: Cohort
    run_stage: RunStage

    @cached_property
    def replicates(self) -> Replicates:
        study = self.cohort.study
        return Replicates.draw(
            self.cohort.test_strata, self.cohort.test, study.evaluation.replicates, study.seed
        )

    @property
    def test_design(self) -> tuple[object, ...]:
        """All that the test set's estimates and intervals depend on."""
        study = self.cohort.study
        return self.cohort.test, self.cohort.test_strata, study.evaluation.replicates, study.seed

    def forecast(self) -> float:
        """The CPU seconds that exhaustive effort needs."""
        return self.run_stage(
            "forecast",
            (self.cohort.training, self.cohort.study.result_settings),
            lambda run: {"forecast": pl.DataFrame([forecast.cpu_seconds(self.cohort, run)])},
        )["forecast"].item()

    def select(self) -> pl.DataFrame:
        study = self.cohort.study
        inputs = (
            self.cohort.training.only(study.candidates),
            {k: v for k, v in self.cohort.unavailable.items() if k in study.candidates},
            study.selection,
            study.balancing,
            BUDGETS[study.effort],
            study.seed,
        )
        return self.run_stage("select", inputs, lambda run: {"selection": select(*inputs, run)})[
            "selection"
        ]

    def fit(
        self, stage: str, names: list[str], variables: list[str], is_balanced: bool, **options: Any
    ) -> Tables:
        study = self.cohort.study
        balance = study.balancing if is_balanced else None
        inputs = self.cohort.training.only(variables), names, balance, study.effort, study.seed
        options["calibrate"] = study.evaluation.calibrate
        return self.run_stage(stage, (inputs, options), lambda run: train(*inputs, run, **options))

    def train(self, variant: Variant, selection: pl.DataFrame) -> Tables:
        study = self.cohort.study
        variables = selection.filter("is_kept") if "selected" in variant else available(selection)
        tables = self.fit(
            f"train {variant}",
            list(study.models),
            variables["variable"].to_list(),
            "balanced" in variant,
            ensemble=study.ensemble,
        )
        return of_variant(tables, variant)

    def baselines(self, selection: pl.DataFrame) -> list[Tables]:
        training, study = self.cohort.training, self.cohort.study
        basics = [name for name in ("age", "is_female") if name in training.variables]
        variables = {
            "logistic": available(selection)["variable"].to_list(),
            "age_sex": [name for name in basics if not np.isnan(training.column(name)).all()],
        }
        return [
            of_variant(
                self.fit(f"train {name}", [name], used, False, all_controls=True), BASELINE_VARIANT
            )
            for name, used in variables.items()
            if name in study.baselines and used
        ]

    def models(self, rows: pl.DataFrame) -> dict[Key, Model]:
        models = {
            (m, v): from_bytes(data)
            for m, v, data in rows["model", "variant", "arrays"].iter_rows()
        }
        if self.cohort.study.evaluation.threshold_from == "test":
            test = self.cohort.test
            for key, model in models.items():
                curve = Roc.of(model.score(test.only(model.variables).values), test)
                models[key] = replace(model, threshold=curve.best_threshold())
        return models

    def evaluate(self, models: dict[Key, Model], recommended: Key) -> Tables:
        cohort, study = self.cohort, self.cohort.study
        groups = cohort.domains[cohort.side("test")[1]]
        headline = [k for k in models if k[1] == study.variants[0] or k[0] in study.baselines]
        options = [*headline, recommended], study.has_framingham
        return self.run_stage(
            "evaluate",
            (models, self.test_design, groups, options),
            lambda _: evaluate(models, cohort.test, groups, self.replicates, *options),
        )

    def explain(
        self, stage: str, models: dict[str, Model], variant: str, with_values: bool
    ) -> Tables:
        """Gives the models their SHAP backgrounds and, if asked, explains the test people."""
        cohort, study = self.cohort, self.cohort.study
        budget = BUDGETS[study.effort]

        def compute(run: Runner) -> Tables:
            ready = explanation.with_references(models, cohort.training, budget, study.seed, run)
            rows = [
                {
                    "model": name,
                    "threshold": model.threshold,
                    "calibration_intercept": model.calibration[0],
                    "calibration_slope": model.calibration[1],
                    "base_value": model.base_value,
                    "shap_error": max(reference.error for reference in model.references),
                    "arrays": to_bytes(model),
                }
                for name, model in ready.items()
            ]
            if not with_values:
                return {"models": pl.DataFrame(rows)}
            people = explanation.sample(cohort.test, budget.explained, study.seed)
            return {"models": pl.DataFrame(rows)} | explanation.explain(
                ready, people, self.replicates, run
            )

        inputs = models, cohort.training, self.test_design, budget
        return of_variant(self.run_stage(stage, inputs, compute), variant)

    def explain_all(self, models: dict[Key, Model]) -> Tables:
        study, parts = self.cohort.study, []
        baselines = {name: model for (name, _), model in models.items() if name in study.baselines}
        for variant in study.variants:
            own = {
                name: m for (name, v), m in models.items() if v == variant and name not in baselines
            }
            parts.append(self.explain(f"explain {variant}", own, variant, with_values=True))
        if baselines:
            parts.append(
                self.explain("explain baselines", baselines, BASELINE_VARIANT, with_values=False)
            )
        return stack(parts)

    def describe(self, selection: pl.DataFrame) -> Tables:
        cohort = self.cohort
        eligible = cohort.people(cohort.eligible_rows)
        described = (
            cohort.side("train", "test", "removed")[0] if cohort.study.is_by_row else eligible
        )
        kinds = dict(cohort.described["dictionary"]["variable", "kind"].iter_rows())
        shown = {name: kinds[name] for name in available(selection)["variable"]}
        adjusted = {name: kinds[name] for name in selection.drop_nulls("trials")["variable"]}
        groups = cohort.domains[cohort.eligible_rows].drop("income", strict=False)

        def compute(_: Runner) -> Tables:
            from ml.survey import characteristics, odds, prevalence

            return {
                "characteristics": characteristics.characteristics(
                    described, cohort.strata, shown, cohort.study.is_by_row
                ),
                "prevalence": prevalence.prevalence(eligible, cohort.strata, groups),
                "odds_ratios": odds.odds_ratios(eligible, cohort.strata, adjusted),
            }

        inputs = eligible, described, cohort.strata, shown, adjusted, groups
        return self.run_stage("describe", inputs, compute)


def available(selection: pl.DataFrame) -> pl.DataFrame:
    return selection.filter(pl.col("dropped_by").ne_missing("availability"))

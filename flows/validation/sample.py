"""The people of an external validation, and the tables that it makes of them."""

import json
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from flows.pipeline import attempts
from flows.pipeline.cache import key_of
from flows.pipeline.cohort import Cohort
from flows.study.catalogue import outcome_of
from flows.study.settings import Study
from ml.evaluation.external import validate
from ml.evaluation.shift import shift
from ml.fitted import Key, Model
from ml.people import People
from ml.records import Tables
from ml.replicates import Replicates


@dataclass(frozen=True)
class Sample:
    people: People
    is_absent: np.ndarray  # of each value: its whole year or file lacks the variable
    strata: np.ndarray
    groups: pl.DataFrame
    about: dict[str, object]  # columns of results.external_validations
    notes: list[str] = field(default_factory=list)
    # What a table calls its people, and their places among its rows, from 1.
    ids: list[str] = field(default_factory=list)
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    @classmethod
    def of_years(cls, cohort: Cohort, years: list[int], variables: list[str]) -> Sample:
        """Their eligible people, with blanks for any of `variables` that the cohort lacks."""
        rows = cohort.rows(
            pl.col("exclusion_reason").is_null() & pl.col("survey_year").is_in(years)
        )
        blanks = [
            pl.lit(None, pl.Float64).alias(v) for v in variables if v not in cohort.values.columns
        ]
        cohort = replace(cohort, values=cohort.values.with_columns(blanks))
        files = cohort.described["years"].filter("has_outcome", pl.col("survey_year").is_in(years))
        is_synthetic, outcome = files["is_synthetic"].any(), outcome_of(cohort.study)
        named = f"{cohort.survey.acronym} {cohort.survey.span(files['survey_year'])}"
        about = {
            "source": f"synthetic {named}" if is_synthetic else named,
            "survey": cohort.study.survey,
            "is_synthetic": is_synthetic,
            "outcome_label": outcome.label or outcome.name,
            **files.select("^.*_column$").row(-1, named=True),
        }
        is_absent = cohort.is_absent[rows].to_numpy()
        return cls(cohort.people(rows), is_absent, cohort.strata, cohort.domains[rows], about)

    def lacking(self, variables: list[str]) -> list[str]:
        """Those that it lacks altogether, or in some year."""
        return [
            name for name in variables if self.is_absent[:, self.people.variables.index(name)].any()
        ]

    def tables(
        self,
        run_id: str,
        models: dict[Key, Model],
        training: People,
        study: Study,
        with_framingham: bool = False,
    ) -> Tables:
        """For the models of run `run_id`, of which the first is the one in question."""
        people, (key, model) = self.people, next(iter(models.items()))
        replicates = Replicates.draw(self.strata, people, study.evaluation.replicates, study.seed)
        found = validate(models, people, self.is_absent, self.groups, replicates, with_framingham)
        measured = replace(people, values=np.where(self.is_absent, np.nan, people.values))
        found["shift"] = shift(model, training, measured, replicates)
        ages = people.column("age") if "age" in people.variables else np.array([np.nan])
        row = self.about | people.head_counts
        row |= {
            "model_run_id": run_id,
            "model": key[0],
            "variant": key[1],
            "validated_at": attempts.now(),
            "youngest": np.fmin.reduce(ages),
            "oldest": np.fmax.reduce(ages),
            "lacking": json.dumps(self.lacking(model.variables), ensure_ascii=False),
            "notes": json.dumps(self.notes, ensure_ascii=False),
        }
        found["validations"] = pl.DataFrame([row]).fill_nan(None)
        name = key_of(run_id, people, self.about)[:8]
        return {
            f"external_{table}": rows.with_columns(validation_id=pl.lit(name))
            for table, rows in found.items()
        }

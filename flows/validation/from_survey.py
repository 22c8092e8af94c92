"""A survey's files, read by the rules of the study that the model came from."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from flows.ingest.discovery import surveys_in
from flows.ingest.store import Store
from flows.pipeline.cohort import Cohort
from flows.pipeline.inputs import Inputs
from flows.scoring.stored import Stored
from flows.study import checks
from flows.study.catalogue import Catalogue, names_in, outcome_of
from flows.study.loading import checked, merge
from flows.study.settings import Study
from flows.surveys import Survey, surveys
from flows.validation.sample import Sample
from ml.errors import InputError

OF_TRAINING = {"years", "exposure", "split", "selection", "add_predictors", "drop_predictors"}


def survey_of(data: Path, named: str | None, stored: Stored) -> Survey:
    if named:
        return surveys()[named]
    if len(present := surveys_in(data)) > 1:
        raise InputError(f"{data} has files of several surveys. Choose one with --survey.")
    return present[0] if present else surveys()[stored.study.survey]


def without_lost_variables(study: Study, lost: set[str]) -> Study:
    """And without the formulas that need them, or anything else that its survey lacks."""
    while True:
        variables = {name: v for name, v in study.variables.items() if name not in lost}
        study = study.model_copy(update={"variables": variables})
        known = Catalogue(study).spellings.keys() - {name.lower() for name in lost}
        broken = {
            name
            for name, variable in variables.items()
            if variable.formula and {used.lower() for used in names_in(variable.formula)} - known
        }
        if not broken:
            predictors = [name for name in study.predictors if name.lower() in known]
            return study.model_copy(update={"predictors": predictors, "allow_overlap": []})
        lost = lost | broken


def study_for(stored: Stored, survey: Survey, overrides: dict[str, Any]) -> Study:
    """In another survey, the columns that the study itself names mean nothing."""
    settings, lost = stored.study.model_dump(exclude=OF_TRAINING), set()
    if survey.survey != stored.study.survey:
        lost = {name for name, variable in stored.study.variables.items() if variable.column}
        kept = {name: v for name, v in settings["variables"].items() if name not in lost}
        settings |= {"corrections": [], "weight": None, "variables": kept}
    given = {key: value for key, value in overrides.items() if key not in OF_TRAINING - {"years"}}
    fixed = {"survey": survey.survey, "predictors": stored.model.variables}
    study = checked(merge(settings, given) | fixed, stored.study.name)
    study = without_lost_variables(study, lost - study.variables.keys())
    if absent := set(outcome_of(study).any_of) - Catalogue(study).kinds.keys():
        raise InputError(
            f"{survey.acronym} has no counterpart of {', '.join(sorted(absent))}, which the "
            "outcome needs. Both surveys have cvd_ever: train with --study shared, or judge this "
            "model against that outcome with --set outcome=cvd_ever."
        )
    checks.check_own_variables(study)
    checks.check_roles(Catalogue(study))
    return study


def sample_of(study: Study, stored: Stored, data: Path, scratch: Path) -> Sample:
    """The files are stored in `scratch`, so that the study's own stay as they are."""
    store = Store(surveys()[study.survey], scratch / "parquet", scratch / "unpacked")
    inputs = Inputs.of_years(store, study, data, must_be_whole=False)
    cohort = Cohort.in_memory(study, inputs.contents)
    cohort.require_people()
    # The other survey may have something else under the name of a variable that was lost.
    strangers = set(stored.model.variables) & set(cohort.values.columns) - set(study.predictors)
    cohort = replace(cohort, values=cohort.values.with_columns(pl.col(strangers) * None))
    years = cohort.described["years"]
    sample = Sample.of_years(cohort, years["survey_year"].to_list(), stored.model.variables)
    notes = inputs.notes + [
        f"{cohort.survey.span([year])} is left out, as it lacks the outcome."
        for year in years.filter(~pl.col("has_outcome"))["survey_year"]
    ]
    if outcome_of(study) != (own := outcome_of(stored.study)):
        notes.append(f"The model was trained for another outcome, {own.label or own.name}.")
    return replace(sample, notes=notes)


def require_other_years(sample: Sample, training_ids: np.ndarray) -> None:
    survey, ids = surveys()[str(sample.about["survey"])], pl.Series(sample.people.ids.tolist())
    years = ids.str.head(4).cast(int)
    if len(seen := years.filter(ids.is_in(training_ids.tolist()))):
        others = survey.span(set(years) - set(seen)).replace(" ", "")
        raise InputError(
            f"The model was trained on {len(seen):,} of these people, of "
            f"{survey.span(set(seen))}, so they cannot validate it. "
            + (f"Add --set years={others}." if others else "Give it other years or another survey.")
        )

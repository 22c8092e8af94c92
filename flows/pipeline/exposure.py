"""The stage of a named exposure, from the study's settings to a question for `ml`."""

import polars as pl

from flows.ingest.coding import folded
from flows.pipeline.cohort import Cohort
from flows.pipeline.learning import Cached
from flows.text import year_ranges
from ml.errors import InputError
from ml.records import Tables
from ml.survey.exposure import stage
from ml.survey.exposure.question import Question


def reference_of(cohort: Cohort, name: str) -> float | None:
    """A group's number, or a level's value or name."""
    given, own = cohort.study.exposure.reference, cohort.study.variables.get(name)
    if given is None:
        return own.reference_code if own and own.kind != "binary" else None
    if cohort.kinds[name] == "binary":
        raise InputError(f"{name} is yes/no, and is always compared with no. Remove `reference`.")
    levels = dict(cohort.described["levels"].filter(variable=name)["label", "value"].iter_rows())
    wanted = folded(given if isinstance(given, str) else f"{given:g}")
    named = next((value for label, value in levels.items() if folded(label) == wanted), None)
    is_text = own is not None and own.column in cohort.study.categories
    if named is None and (isinstance(given, str) or is_text):
        known = ", ".join(levels) or "numbered from 1"
        raise InputError(f"exposure.reference: the groups of {name} are {known}.")
    return float(given) if named is None else named


def question_of(cohort: Cohort, name: str) -> Question:
    exposure = cohort.study.exposure
    kinds = {variable: cohort.kinds[variable] for variable in exposure.variables}
    groups, reference = exposure.grouping, reference_of(cohort, name)
    return Question(
        name,
        kinds,
        exposure.adjust,
        exposure.subgroups,
        exposure.per,
        groups,
        reference,
        exposure.within,
    )


def require_measured(cohort: Cohort, name: str) -> None:
    """Nothing is imputed for a whole year."""
    exposure, rows = cohort.study.exposure, cohort.eligible_rows
    values, years = cohort.values[rows], cohort.design["survey_year"][rows]
    is_exposed = values[name].is_not_null()
    needed = exposure.covariates + exposure.subgroups
    for variable in [name] if not is_exposed.any() else needed:
        having = set(years.filter(is_exposed & values[variable].is_not_null()))
        if not having:
            raise InputError(
                f"No eligible person{'' if variable == name else ' with the exposure'} has a value "
                f"for {variable}. Check its column and its years."
            )
        is_imputed = cohort.study.missing == "impute" and variable in exposure.covariates
        if is_imputed and (lacking := set(years.filter(is_exposed)) - having):
            raise InputError(
                f"{variable} has no values in {year_ranges(lacking)}. Take it out of "
                f"`exposure.adjust`, or add `years: {year_ranges(having)}`."
            )


def associations(cohort: Cohort, cached: Cached) -> Tables:
    study = cohort.study
    if not (name := study.exposure.variable):
        return {}
    require_measured(cohort, name)
    eligible = cohort.people(cohort.eligible_rows).only(study.exposure.variables)
    given = (
        eligible,
        cohort.strata,
        question_of(cohort, name),
        study.missing == "impute",
        study.seed,
    )
    tables = cached("associations", stage.associations, *given)
    named = cohort.described["levels"].filter(variable=name).select(level="value", name="label")
    yes_no = pl.col("level").replace_strict({0.0: "No", 1.0: "Yes"}, default=None)
    groups = tables["exposure_groups"].join(named, "level", "left", maintain_order="left")
    return tables | {
        "exposure_groups": groups.with_columns(label=pl.coalesce("label", "name", yes_no)).drop(
            "name"
        )
    }

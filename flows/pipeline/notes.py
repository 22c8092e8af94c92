"""What a user should be told about a run, beyond its figures."""

import polars as pl

from flows.pipeline.cohort import Cohort
from flows.pipeline.newcomers import Previous
from flows.study.catalogue import outcome_of
from flows.surveys import Survey
from ml.selection.stage import KEPT_ANYWAY


def about_cohort(cohort: Cohort) -> list[str]:
    notes, years = [], cohort.described["years"]
    if unlabelled := years.filter(~pl.col("has_outcome"))["survey_year"].to_list():
        notes.append(
            f"The files of {cohort.survey.span(unlabelled)} lack the questions that define "
            f"{outcome_of(cohort.study).name}, so the cohort did not grow by them."
            + (
                " A run scores their people and checks them for drift."
                if cohort.study.models
                else ""
            )
        )
    if emptied := years.filter("has_outcome", eligible=0)["survey_year"].drop_nulls().to_list():
        notes.append(f"Nobody of {cohort.survey.span(emptied)} is eligible.")
    if lacking := set(cohort.study.years) - set(years["survey_year"]):
        notes.append(
            f"The study asks for {cohort.survey.span(lacking)}, but there are no such files."
        )
    implausible = cohort.described["missingness"].filter(reason="implausible")
    counts = implausible.group_by("variable", maintain_order=True).agg(pl.sum("people"))
    if len(counts):
        listed = ", ".join(f"{name} ({count:,})" for name, count in counts.iter_rows())
        notes.append(f"Implausible values were set to missing: {listed}.")
    return notes


def about_absent(cohort: Cohort) -> list[str]:
    used = cohort.study.candidates + cohort.study.exposure.variables
    return [f"{name} is {why}." for name, why in cohort.unavailable.items() if name in used]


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


def about_changes(years: pl.DataFrame, previous: Previous | None, survey: Survey) -> list[str]:
    if previous is None or years["survey_year"].has_nulls():
        return []
    changed = {s: years.filter(status=s)["survey_year"].to_list() for s in ("new", "reissued")}
    changed["removed"] = [year for year in previous.digests if year not in years["survey_year"]]
    return [
        f"{status.capitalize()} since the last run: {survey.span(found)}."
        for status, found in changed.items()
        if found
    ]

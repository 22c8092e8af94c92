"""What a user should be told about the cohort, beyond its figures."""

import polars as pl

from flows.pipeline.cohort import Cohort
from flows.study.catalogue import outcome_of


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

"""Synthetic cohorts made in memory by the dbt models' own SQL, with the truth beside them."""

from collections.abc import Iterator, Sequence

import polars as pl

from flows.ingest import yearly
from flows.ingest.store import YearFile
from flows.ingest.table import Table
from flows.pipeline.cohort import Cohort
from flows.study.codebook import Codebook
from flows.study.settings import Study
from flows.surveys import DEFAULT, surveys
from flows.synthetic.files import draw_year
from flows.warehouse import raw

PAPER_YEARS = range(2007, 2019)


def batches_of(years: dict[int, pl.DataFrame]) -> Iterator[raw.Batch]:
    survey = surveys()[DEFAULT]
    for given in years.values():
        for year, rows in yearly.split_years(survey, Table("synthetic", given)):
            columns = yearly.design_columns(survey, rows.columns, year, survey.usual_weight)
            design = yearly.design_of(survey, rows, columns, "synthetic")
            file = YearFile(year, f"hn{year % 100:02}_all", "", len(rows), True)
            yield raw.Batch(file, design, rows)


def contents_of(study: Study, years: dict[int, pl.DataFrame]) -> raw.Contents:
    return raw.contents(Codebook.of(study), batches_of(years))


def cohort_of(study: Study, years: dict[int, pl.DataFrame]) -> Cohort:
    return Cohort.in_memory(study, contents_of(study, years))


def survey(
    study: Study, seed: int, scale: float = 1, years: Sequence[int] = PAPER_YEARS
) -> tuple[Cohort, pl.DataFrame]:
    """A cohort, and each of its rows' true values."""
    drawn = {year: draw_year(year, scale, seed) for year in years}
    cohort = cohort_of(study, {year: rows for year, (_, rows) in drawn.items()})
    truth = pl.concat(people.sort("source_id") for people, _ in drawn.values())
    return cohort, truth

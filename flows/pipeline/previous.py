"""The last comparable run, and which survey years have changed since."""

from dataclasses import dataclass

import polars as pl

from flows.pipeline.cohort import Cohort
from flows.study.catalogue import outcome_of
from flows.surveys import Survey
from flows.warehouse.database import connect, has_schema, private_copy
from flows.workspace import Workspace
from ml.fitted import Key, Model
from ml.storage.archive import from_bytes

# A synthetic run is never the yardstick for a real one.
LAST_COMPARABLE = """
    select run_id, model, variant, arrays
    from results.runs left join (from results.models where is_recommended) using (run_id)
    where outcome = ? and is_synthetic <= ? and (years is null) = ? and (model is not null) = ?
        and coalesce(settings ->> 'survey', 'knhanes') = ?
    order by run_number desc limit 1
"""


@dataclass(frozen=True)
class Frozen:
    """A run's recommended model."""

    run_id: str
    key: Key
    model: Model


@dataclass(frozen=True)
class Previous:
    """The last comparable run, and the files that it had seen."""

    run_id: str
    digests: dict[int | None, str]
    model: Frozen | None

    def new_years(self, cohort: Cohort) -> list[int]:
        new = years_with_status(cohort, self).filter(status="new")
        return new["survey_year"].drop_nulls().to_list()


def previous_run(workspace: Workspace, cohort: Cohort) -> Previous | None:
    warehouse, years = workspace.warehouse(cohort.study.name), cohort.described["years"]
    if not warehouse.exists():
        return None
    alike = [
        outcome_of(cohort.study).name,
        years["is_synthetic"].any(),
        years["survey_year"].has_nulls(),
        bool(cohort.study.models),
        cohort.study.survey,
    ]
    with private_copy(warehouse, workspace.scratch) as copy, connect(copy) as connection:
        has_runs = has_schema(connection, "results")
        if not (found := has_runs and connection.execute(LAST_COMPARABLE, alike).fetchone()):
            return None
        run_id, model, variant, arrays = found
        query = "select survey_year, digest from results.years where run_id = ?"
        digests = dict(connection.execute(query, [run_id]).fetchall())
    frozen = Frozen(run_id, (model, variant), from_bytes(arrays)) if model else None
    return Previous(run_id, digests, frozen)


def years_with_status(cohort: Cohort, previous: Previous | None) -> pl.DataFrame:
    years, before = cohort.described["years"], previous.digests if previous else {}
    status = [
        "new" if year not in before else "unchanged" if before[year] == digest else "reissued"
        for year, digest in years["survey_year", "digest"].iter_rows()
    ]
    return years.with_columns(status=pl.Series(status))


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

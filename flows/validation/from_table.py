"""A table with outcomes, whose variables are read as `score` reads them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from flows.ingest import yearly
from flows.ingest.formats import read_table
from flows.ingest.table import Table
from flows.pipeline.cohort import groups_of
from flows.prepared import persons
from flows.prepared.columns import Columns, read_outcome
from flows.prepared.design import design_of
from flows.prepared.questions import refusal
from flows.prepared.source import TableSource
from flows.scoring.by_hand import headings
from flows.scoring.command import id_column
from flows.scoring.recode import recoded
from flows.scoring.stored import Stored
from flows.study.catalogue import outcome_of
from flows.study.settings import Study
from flows.validation.sample import Sample
from ml.errors import InputError
from ml.people import People

ROLES = ("weight", "stratum", "psu")


def outcomes_of(table: Table, column: str, study: Study, overridden: bool) -> pl.Series:
    """The study's own description of the column counts, as for the table that it was trained on."""
    said = Columns()
    for name, variable in study.variables.items() if overridden else ():
        if variable.column and table.find(variable.column) == column:
            said.described[column][name] = variable.model_copy(update={"column": column})
    return read_outcome(table, column, study, said, can_be_described=False).values.alias(column)


def in_population(study: Study, values: pl.DataFrame) -> tuple[pl.Series, list[str]]:
    """Those of the study's ages and sex, as far as the table tells them."""
    population, rules = study.population, [pl.repeat(True, pl.len())]
    given = {column.name for column in values if column.count()}
    if "age" in given and (population.min_age, population.max_age) != (None, None):
        rules.append(
            pl.col("age").is_between(population.min_age or 0, population.max_age or np.inf)
        )
    if "is_female" in given and population.sex != "all":
        rules.append(pl.col("is_female") == int(population.sex == "female"))
    notes = [f"The requirement “{label}” was not applied." for label in population.require]
    return values.select(pl.all_horizontal(rules).fill_null(False)).to_series(), notes


def persons_of(
    table: Table, source: TableSource, outcome: pl.Series, read: list[str], study: Study
) -> persons.Persons:
    """Of the columns that were not read, only an ID matters, and so none of them is asked about."""
    fixed = {source.outcome, source.weight, source.stratum, yearly.SYNTHETIC_MARK}
    names = [name for name in table.rows.columns if name not in fixed]
    found = persons.find(table, source, names, outcome, read, set(names) - set(read))
    if found.questions:
        raise refusal(found.questions, table.name, study)
    return found


def with_groups(
    stored: Stored, design: pl.DataFrame, values: pl.DataFrame
) -> tuple[People, pl.DataFrame]:
    """The people, and the subgroups that each is in."""
    codebook = stored.codebook
    categorical = [n for n in values.columns if codebook.variables[n]["kind"] == "categorical"]
    people = People.from_frames(design, values, categorical)
    years = pl.repeat(None, len(people), dtype=pl.Int32, eager=True)
    levels = codebook.models["int_codes"].drop_nulls("value").rename({"meaning": "label"})
    survey = codebook.catalogue.survey
    return people, groups_of(survey, values, categorical, years, people.weight, levels)


def about_rows(found: persons.Persons, is_eligible: pl.Series) -> Iterator[str]:
    if found.keys:
        yield (
            f"Rows that share a {found.keys[0].name} are one person, and are resampled together. "
            "The counts are of rows."
        )
    if left_out := (~is_eligible).sum():
        yield f"{left_out:,} rows are left out, for no outcome or weight, or another age or sex."


def sample_of(
    study: Study, stored: Stored, source: TableSource, year: int | None, describes_outcome: bool
) -> Sample:
    expected = {str(source.outcome)} | stored.inputs | headings(stored)
    table = read_table(source.path, not stored.is_table, source.sheet, expected)
    named = {key: getattr(source, key) for key in ("outcome", "id", *ROLES)}
    spelt = {key: table.require(column) for key, column in named.items() if column}
    source = replace(source, **spelt)  # type: ignore[arg-type]
    outcome = outcomes_of(table, spelt["outcome"], study, describes_outcome)
    no_predictors = {spelt[key] for key in ("outcome", "weight") if key in spelt}
    read = recoded(replace(table, rows=table.rows.drop(no_predictors)), stored, year)
    found = persons_of(table, source, outcome, read.columns, study)

    design, _ = design_of(table, source, found)
    values = pl.DataFrame(read.values, read.variables, orient="row").fill_nan(None)
    is_in_scope, unapplied = in_population(study, values)
    design = design.with_columns(outcome=outcome, participant_id="source_id", copies=1, fold=0)
    has_weight = (design["weight"] > 0).fill_null(False)
    is_eligible = has_weight & is_in_scope & outcome.is_not_null()
    if not is_eligible.any():
        raise InputError(f"Nobody in {table.name} has an outcome and belongs to the population.")
    design = design.with_columns(
        pl.when(has_weight).then(pl.col("stratum", "psu")).rank("dense").cast(int) - 1
    )
    strata = design.drop_nulls("psu").unique("psu").sort("psu")["stratum"].to_numpy()
    people, groups = with_groups(stored, design.filter(is_eligible), values.filter(is_eligible))

    own = outcome_of(stored.study)
    about: dict[str, object] = {
        "source": table.name,
        "is_synthetic": yearly.SYNTHETIC_MARK in table.rows.columns,
        "outcome_label": own.label or own.name,
        **{f"{role}_column": spelt.get(role) for role in ROLES},
    }
    notes = [*table.notes, f"The outcome is the column {spelt['outcome']}.", *unapplied]
    notes += about_rows(found, is_eligible)
    ids = table.key(key) if (key := source.id or id_column(table, read.columns)) else found.row_ids
    places = ids.filter(is_eligible).to_list(), np.flatnonzero(is_eligible) + 1
    return Sample(people, read.is_absent[is_eligible], strata, groups, about, notes, *places)

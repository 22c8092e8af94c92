"""A finished table as a study: its columns become variables, and each choice is reported."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from flows.ingest import yearly
from flows.ingest.formats import read_table
from flows.ingest.store import PREPARED, YearFile
from flows.ingest.table import Table
from flows.prepared import kinds, persons, roles
from flows.prepared.columns import Columns, read_named, read_outcome, read_predictors
from flows.prepared.design import design_of
from flows.prepared.persons import Persons
from flows.prepared.questions import refusal
from flows.prepared.settings import study_of
from flows.prepared.source import TableSource
from flows.prepared.variables import Reading
from flows.study import checks
from flows.study.catalogue import Catalogue, outcome_of
from flows.study.codebook import Codebook
from flows.study.settings import Study
from flows.warehouse import inline, raw, tables
from flows.warehouse.database import connect
from ml.errors import InputError

DESIGN_ROLES = {"weight": "Weight", "stratum": "Stratum", "psu": "PSU"}
TOO_MANY = f"Left out, as dates or texts of over {kinds.MAX_CATEGORIES} kinds"


@dataclass(frozen=True)
class Prepared:
    codebook: Codebook
    batch: raw.Batch
    notes: list[str]
    has_repeats: bool  # of one person in several rows

    @property
    def study(self) -> Study:
        return self.codebook.study


def defined_outcome(
    table: Table, source: TableSource, base: Study, named: list[Reading]
) -> pl.Series:
    """Each row's outcome where the study defines it, from the cohort's own SQL."""
    study, size = study_of(base, source, named, ())[0], table.rows.height
    checks.check_roles(Catalogue(study, is_table=True))
    file = YearFile(PREPARED, table.name, "", size, False)
    batch = raw.Batch(file, pl.DataFrame({"source_id": range(size)}), table.rows, table.mark)
    with connect() as connection:
        raw.load(connection, raw.contents(Codebook.of(study, is_table=True), [batch]))
        inline.build(connection, "int_eligibility")
        found = tables.read(connection, "select outcome from int_eligibility order by record_id")
    return found.to_series().cast(pl.Float64).alias(outcome_of(study).name)


def require_people_apart(
    table: Table, source: TableSource, base: Study, people: Persons, psus: pl.Series
) -> None:
    if not source.id and people.rows.has_twins(psus.rank("dense").fill_null(0).to_numpy()):
        raise InputError(
            f"{table.name}: many rows have a near copy with the same outcome, as one person's "
            "visits do. Name the column that identifies people with --id COLUMN. If every row is "
            "another person, give --id a column of row numbers."
        )
    if base.is_by_row and people.keys:
        raise InputError(
            f"{table.name} has several rows for one {people.keys[0].name}, which the split by rows "
            "would put on both sides. Use --set split.method=psu."
        )


def listing(roles: list[tuple[str, str]]) -> list[str]:
    return [
        f"{role}: {', '.join(name for its, name in roles if its == role)}." for role in dict(roles)
    ]


def batch_of(table: Table, design: pl.DataFrame, columns: dict[str, str]) -> raw.Batch:
    """In the order of the IDs, so that the order of a file's rows changes nothing."""
    order = design["source_id"].arg_sort()
    design, rows = design[order], table.rows[order]
    digest = yearly.digest_of(rows) + yearly.digest_of(design)
    file = YearFile(PREPARED, table.name, digest, len(rows), yearly.SYNTHETIC_MARK in rows.columns)
    return raw.Batch(file, design, rows, table.mark, columns)


def prepare(source: TableSource, base: Study) -> Prepared:
    source, base = roles.with_outcome(source, base)
    expected = [source.outcome] if source.outcome else roles.mentioned(base)
    table = read_table(source.path, False, source.sheet, expected=expected)
    options = {key: getattr(source, key) for key in ("outcome", "id", *DESIGN_ROLES)}
    spelt: dict[str, Any] = {key: table.require(name) for key, name in options.items() if name}
    source, said = replace(source, **spelt), Columns.of(base, table)
    needed = roles.named_columns(base, table, source) - {source.outcome}
    outcome = [read_outcome(table, source.outcome, base, said)] if source.outcome else []
    named = read_named(table, [name for name in table.rows.columns if name in needed], base, said)
    if source.outcome:
        cases = outcome[0].values.alias(source.outcome)
    else:
        cases = defined_outcome(table, source, base, named)

    fixed = {source.outcome, source.weight, source.stratum, yearly.SYNTHETIC_MARK}
    names = [name for name in table.rows.columns if name not in fixed]
    unused = said.dropped | ({source.psu} if source.psu else set())
    examined = [name for name in names if name not in said.kept - unused or name == source.id]
    people = persons.find(
        table, source, examined, cases, (said.described.keys() | needed) - unused, unused
    )
    no_predictors = {*unused, *people.identifiers, *(q.column for q in people.questions)}
    no_predictors |= roles.components(base, table, source)
    candidates = (
        [name for name in names if name not in no_predictors] if base.has_predictors else []
    )
    readings, unusable, questions = read_predictors(table, candidates, cases, said)
    design, about_design = design_of(table, source, people)
    if people.questions or questions:
        raise refusal(people.questions + questions, table.name, base)
    if base.models and not readings:
        raise InputError(f"{table.name} has no column that could be a predictor.")
    require_people_apart(table, source, base, people, design["psu"])

    readings += [reading for reading in named if reading.variable.column not in candidates]
    study, renamed = study_of(base, source, outcome + readings, candidates)
    dropped = said.dropped - needed - set(spelt.values())
    found = [
        *(("Outcome", reading.shown) for reading in outcome),
        *((role, spelt[key]) for key, role in DESIGN_ROLES.items() if key in spelt),
        *(("Identifiers, so not predictors", name) for name in people.identifiers),
        *((reading.role, reading.shown) for reading in readings),
        *((TOO_MANY, name) for name in unusable),
        *(("Left out by the study", name) for name in names if name in dropped),
    ]
    notes = table.notes + listing(found) + renamed + about_design
    has_repeats = bool(people.keys) or (people.rows.copies != range(len(design))).any()
    batch = batch_of(table, design, spelt)
    return Prepared(checks.check(study, is_table=True), batch, notes, bool(has_repeats))

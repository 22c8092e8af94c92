"""A finished table as a study: its columns become variables, and each choice is reported."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from flows.ingest import yearly
from flows.ingest.formats import read_table
from flows.ingest.store import PREPARED, YearFile
from flows.ingest.table import Table, plain_name
from flows.prepared import kinds, persons
from flows.prepared.columns import Columns, read_outcome, read_predictors
from flows.prepared.design import design_of
from flows.prepared.persons import Persons
from flows.prepared.questions import refusal
from flows.prepared.source import TableSource
from flows.prepared.variables import Reading
from flows.study.codebook import check_forced, reserved_names
from flows.study.settings import Outcome, Population, Study
from ml.errors import InputError

DESIGN_ROLES = {"weight": "Weight", "stratum": "Stratum", "psu": "PSU"}
MEANINGS = {"age": "in years", "is_female": "1 for women and 0 for men"}
TOO_MANY = f"Left out, as dates or texts of over {kinds.MAX_CATEGORIES} kinds"


@dataclass(frozen=True)
class Prepared:
    study: Study
    file: YearFile
    design: pl.DataFrame
    rows: pl.DataFrame
    mark: str
    notes: list[str]
    design_columns: dict[str, str]


def free_name(name: str, taken: set[str]) -> str:
    name = plain_name(name)
    while name.lower() in taken:
        name += "_"
    taken.add(name.lower())
    return name


def study_of(base: Study, source: TableSource, readings: list[Reading]) -> tuple[Study, list[str]]:
    """The study of these columns, of which the outcome is the first, and notes on new names."""
    taken, named, categories, notes = reserved_names(), {}, {}, []
    for reading in readings:
        wanted, variable = reading.name, reading.variable
        # These two names make subgroups, so only years and a true yes/no may have them.
        is_unfit = (wanted == "is_female" and not reading.is_yes_no) or (
            wanted == "age" and variable.kind != "continuous"
        )
        named[name := free_name(wanted + "_" * is_unfit, taken)] = variable
        if name != wanted:
            why = f"it is not {MEANINGS[wanted]}" if is_unfit else "its name is taken"
            notes.append(f"The column {wanted} is called {name}, because {why}.")
        if reading.categories:
            categories[variable.column] = reading.categories
    outcome, *predictors = named
    population = base.population.model_dump(exclude_unset=True)
    for key, needed in (("min_age", "age"), ("max_age", "age"), ("sex", "is_female")):
        if population.get(key) not in (None, "all") and needed not in named:
            raise InputError(
                f"population.{key} needs a predictor called {needed}, {MEANINGS[needed]}."
            )
    named[outcome] = named[outcome].model_copy(update={"label": source.outcome})
    by_column = {named[name].column.lower(): name for name in predictors}
    forced = [n if n in predictors else by_column.get(n.lower(), n) for n in base.selection.always]
    check_forced(forced, predictors)
    changes = {
        "selection": base.selection.model_copy(update={"always": forced}),
        "years": [],
        "outcome": Outcome(name=source.outcome, any_of=[outcome]),
        "predictors": predictors,
        "add_predictors": [],
        "drop_predictors": [],
        "variables": named,
        "corrections": [],
        "categories": categories,
        "population": Population.model_validate({"min_age": None} | population),
        "copies_per_row": base.copies_per_row if source.weight else 1,
    }
    return base.model_copy(update=changes), notes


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


def prepare(source: TableSource, base: Study) -> Prepared:
    table = read_table(source.path, False, source.sheet, expected=[source.outcome])
    options = {key: getattr(source, key) for key in ("outcome", "id", *DESIGN_ROLES)}
    spelt: dict[str, Any] = {key: table.require(name) for key, name in options.items() if name}
    source, said = replace(source, **spelt), Columns.of(base, table)
    outcome = read_outcome(table, source.outcome, base, said)

    fixed = {source.outcome, source.weight, source.stratum, yearly.SYNTHETIC_MARK}
    names = [name for name in table.rows.columns if name not in fixed]
    unused = said.dropped | ({source.psu} if source.psu else set())
    examined = [name for name in names if name not in said.kept - unused or name == source.id]
    cases, declared = outcome.values.alias(source.outcome), said.described.keys() - unused
    people = persons.find(table, source, examined, cases, declared, unused)
    no_predictors = {*unused, *people.identifiers, *(q.column for q in people.questions)}
    candidates = [name for name in names if name not in no_predictors]
    readings, unusable, questions = read_predictors(table, candidates, outcome, said)
    design, about_design = design_of(table, source, people)
    if people.questions or questions:
        raise refusal(people.questions + questions, table.name, base)
    if not readings:
        raise InputError(f"{table.name} has no column that could be a predictor.")
    require_people_apart(table, source, base, people, design["psu"])

    study, renamed = study_of(base, source, [outcome, *readings])
    roles = [
        ("Outcome", outcome.shown),
        *((role, spelt[key]) for key, role in DESIGN_ROLES.items() if key in spelt),
        *(("Identifiers, so not predictors", name) for name in people.identifiers),
        *((reading.role, reading.shown) for reading in readings),
        *((TOO_MANY, name) for name in unusable),
        *(
            ("Left out by the study", name)
            for name in names
            if name in said.dropped and name not in spelt.values()
        ),
    ]
    listed = [
        f"{role}: {', '.join(name for its, name in roles if its == role)}." for role in dict(roles)
    ]
    order = people.row_ids.arg_sort()
    design, rows = design[order], table.rows[order]
    digest = yearly.digest_of(rows) + yearly.digest_of(design)
    file = YearFile(PREPARED, table.name, digest, len(rows), yearly.SYNTHETIC_MARK in rows.columns)
    notes = table.notes + listed + renamed + about_design
    return Prepared(study, file, design, rows, table.mark, notes, spelt)

"""Reading new people through the cohort's own SQL, so that there is one copy of the rules."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from flows.ingest import yearly
from flows.ingest.store import PREPARED, YearFile
from flows.ingest.table import Table
from flows.scoring.by_hand import under_plain_names
from flows.scoring.labels import columns_for, headings_for
from flows.scoring.stored import BMI_PARTS, Stored
from flows.study.codebook import Codebook
from flows.warehouse import inline, problems, raw, tables
from flows.warehouse.database import connect, identifier
from ml.errors import InputError
from ml.fitted import Model

# In a small file one slip is over 1% of the rows, and is no sign of a changed unit.
IMPLAUSIBLE_TO_STOP = 5


@dataclass(frozen=True)
class Recoded:
    """Each has a row per person and a column per variable: the model's, then any only checked."""

    variables: list[str]
    values: np.ndarray  # NaN where missing
    is_implausible: np.ndarray
    is_absent: np.ndarray  # the file has no column for it, or the person's year did not collect it
    columns: list[str]  # those of the file that were read

    def absent(self, model: Model) -> list[str]:
        """Those of its variables that the whole file lacks."""
        return [name for j, name in enumerate(model.variables) if self.is_absent[:, j].all()]

    def for_model(self, model: Model) -> np.ndarray:
        given, is_absent = (a[:, : len(model.variables)] for a in (self.values, self.is_absent))
        return model.assuming_typical(given, is_absent)


def is_given(name: str, table: Table, codebook: Codebook) -> bool:
    """Under its own name, in its raw column, or through all that it is made from."""
    inputs = codebook.inputs_of(name)
    is_named = any(map(table.find, {name, *codebook.own_columns([name])}))
    return is_named or (bool(inputs) and all(is_given(n, table, codebook) for n in inputs))


def codebook_for(table: Table, stored: Stored, wanted: list[str]) -> Codebook:
    """A variable that is given under its own name is taken as it is, unless that is its column."""
    if stored.is_table:
        computed = stored.codebook.variables.keys() & stored.codebook.catalogue.formulas
        return Codebook.of(stored.study, True, wanted, frozenset(filter(table.find, computed)))
    plain = frozenset(
        name
        for name in stored.codebook.variables
        if table.find(name) and name.lower() not in stored.codebook.own_columns([name])
    )
    # Age tells a child's "not asked" from an adult's "never".
    return Codebook.of(stored.study, False, list(dict.fromkeys([*wanted, "age"])), plain)


def year_that_fits(table: Table, codebook: Codebook) -> int | None:
    """The latest that has all the file's raw columns. None if the choice would change a value."""
    sources = codebook.models["int_sources"].filter(~pl.col("is_plain")).drop_nulls("raw_column")
    given = [column for column in sources["raw_column"].unique() if table.find(column)]
    sources = sources.filter(pl.col("raw_column").is_in(given))
    years = set(codebook.models["int_sources"]["survey_year"])
    for rows in sources.partition_by("variable", "raw_column"):
        years &= set(rows["survey_year"])
        codes = codebook.models["int_codes"].join(rows, ["variable", "survey_year"], "semi")
        differ = codes.group_by("code", "value").len()["len"] != len(rows)
        if differ.any() or "skipped" in codes["missing_reason"]:  # whose meaning changed in 2013
            return None
    return max(years, default=None)


def years_of(table: Table, stored: Stored, codebook: Codebook, given: int | None) -> pl.Series:
    def throughout(year: int) -> pl.Series:
        return pl.repeat(year, table.rows.height, eager=True)

    survey = codebook.catalogue.survey
    if stored.is_table:
        return throughout(PREPARED)
    if given is not None:
        if given < 2007 or (survey.releases and given not in survey.covered(survey.years)):
            known = f"of {survey.span(survey.years)}" if survey.releases else "from 2007 on"
            raise InputError(f"--year must be a year {known}.")
        return throughout(survey.survey_year(given))
    if year := year_that_fits(table, codebook):
        return throughout(year)
    if not table.find(survey.year_column) and survey.year_in_name(table.name) is None:
        raise InputError(
            f"{table.name} has raw {survey.acronym} columns, whose codes change between years. "
            f"Add a column `{survey.year_column}`, or say which year's codes they are with --year."
        )
    return yearly.survey_years(survey, table)


def lacks_all(table: Table, wanted: list[str]) -> InputError:
    return InputError(
        f"{table.name} has none of the model's variables: {', '.join(wanted)}. "
        "`knhanes score --template` writes a file to fill in."
    )


def with_bmi(people: Recoded, kept: list[str], is_surveys: bool) -> Recoded:
    """Worked out where it is missing, unless it is the survey's. Only those `kept` remain."""
    values, is_absent = people.values.copy(), people.is_absent.copy()
    if {"bmi", *BMI_PARTS} <= set(people.variables) and not is_surveys:
        bmi, kilograms, centimetres = map(people.variables.index, ["bmi", *BMI_PARTS])
        computed = values[:, kilograms] / (values[:, centimetres] / 100) ** 2
        values[:, bmi] = np.where(np.isnan(values[:, bmi]), computed, values[:, bmi])
        is_absent[:, bmi] &= is_absent[:, kilograms] | is_absent[:, centimetres]
    places = list(map(people.variables.index, kept))
    is_implausible = people.is_implausible[:, places]
    return Recoded(kept, values[:, places], is_implausible, is_absent[:, places], people.columns)


def batches_of(table: Table, cells: pl.DataFrame, years: pl.Series) -> list[raw.Batch]:
    """One for each year's people, whose IDs are their rows."""
    groups = {year: (years == year).arg_true() for year in years.unique().sort()}
    return [
        raw.Batch(
            YearFile(year, table.name, "", len(rows), False),
            pl.DataFrame({"source_id": rows}),
            cells[rows],
            table.mark,
        )
        for year, rows in groups.items()
    ]


def by_the_rules(
    contents: raw.Contents, wanted: list[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Everyone's values, and which of them are missing as implausible and as not collected."""
    with connect() as connection:
        raw.load(connection, contents)
        for model in ("int_problems", "int_wide"):
            inline.build(connection, model)
        found = (
            "from int_problems where problem = 'unknown_code' or (problem = 'implausible' and "
            "people >= ?)"
        )
        problems.refuse(tables.read(connection, found, IMPLAUSIBLE_TO_STOP), None)
        columns = ", ".join(f"int_wide.{identifier(name)}" for name in wanted)
        rows = "raw.people left join int_wide using (record_id) order by people.source_id::bigint"
        values = tables.read(connection, f"select {columns} from {rows}").to_numpy()
        gaps = tables.read(
            connection,
            "select source_id::bigint as row, variable, missing_reason from int_values join "
            "raw.people using (record_id) where missing_reason in ('implausible', 'not_collected')",
        )

    def missing_as(reason: str) -> np.ndarray:
        found = np.zeros(values.shape, bool)
        for j, name in enumerate(wanted):
            found[gaps.filter(variable=name, missing_reason=reason)["row"], j] = True
        return found

    return values, missing_as("implausible"), missing_as("not_collected")


def recoded(table: Table, stored: Stored, year: int | None) -> Recoded:
    used = stored.model.variables
    read = [column for column in table.rows.columns if column.lower() in stored.inputs]
    if stored.is_table:
        read += headings_for(table, stored.study, stored.codebook.variables).values()
        cells = columns_for(table, stored.study, stored.codebook.variables)
        table = replace(table, rows=table.rows.with_columns(cells))
    else:
        table, by_hand = under_plain_names(table, stored)
        cells, read = table.rows, read + by_hand
    possible = stored.variables + (BMI_PARTS if stored.has_bmi else [])
    given = [name for name in possible if is_given(name, table, stored.codebook)]
    wanted = list(dict.fromkeys(used + given))
    codebook = codebook_for(table, stored, wanted)
    years = years_of(table, stored, codebook, year)
    if stored.is_table:
        computed = [table.rows[table.require(name)] for name in codebook.plain]
        cells = pl.DataFrame([*cells, *computed])
    if cells.is_empty():
        raise lacks_all(table, used)

    contents = raw.contents(codebook, batches_of(table, cells, years))
    values, is_implausible, is_uncollected = by_the_rules(contents, wanted)
    is_absent = is_uncollected | [name not in given for name in wanted]
    people = Recoded(wanted, values, is_implausible, is_absent, read)
    if stored.has_bmi:
        is_surveys = any(map(table.find, stored.codebook.own_columns(["bmi"])))
        people = with_bmi(people, [name for name in wanted if name in stored.variables], is_surveys)
    if people.is_absent[:, : len(used)].all():
        raise lacks_all(table, used)
    return people

"""Splitting a survey's file into survey years, and checking each year's design."""

import hashlib
from collections.abc import Collection, Iterator

import polars as pl

from flows.ingest.cells import as_text, numbers
from flows.ingest.table import Table
from flows.surveys import Survey
from ml.errors import InputError

SYNTHETIC_MARK = "knhanes_synthetic"


def design_columns(
    survey: Survey, columns: Collection[str], year: int, weight: str
) -> dict[str, str]:
    # Older releases of the first three years may name the weight differently.
    rows = survey.seed("weights")
    older = next((row["older_name"] for row in rows if row["weight"] == weight), None)
    if year <= 2009 and weight not in columns and older and older in columns:
        weight = older
    return survey.keys | {"weight": weight}


def design_of(
    survey: Survey, rows: pl.DataFrame, columns: dict[str, str], name: str
) -> pl.DataFrame:
    """The checked design, under the warehouse's names."""
    if lacking := [column for column in columns.values() if column not in rows.columns]:
        raise InputError(
            f"{name} has no column {', '.join(lacking)}, which the survey design needs."
        )
    design = pl.DataFrame(
        [as_text(rows[columns[key]]).alias(key) for key in ("source_id", "stratum", "psu")]
    ).with_columns(weight=numbers(rows[columns["weight"]], name))
    design = checked(design, columns, name)
    nested = design.with_columns(psu=pl.col("stratum") + "/" + pl.col("psu"))
    return nested if survey.are_psus_nested else design


def checked(design: pl.DataFrame, columns: dict[str, str], name: str) -> pl.DataFrame:
    """`columns` gives the file's own names, for the messages."""
    ids, weighted = design["source_id"], design.filter(pl.col("weight") > 0)
    if ids.has_nulls():
        raise InputError(f"{name}: {ids.null_count():,} rows have no ID.")
    if len(repeated := ids.filter(ids.is_duplicated())):
        raise InputError(
            f"{name}: {len(repeated):,} rows have a repeated ID, such as {repeated[0]}."
        )
    if negative := (design["weight"] < 0).sum():
        raise InputError(f"{name}, column {columns['weight']}: {negative:,} weights are negative.")
    if weighted.is_empty():
        raise InputError(f"{name}, column {columns['weight']}: nobody has a weight.")
    for key in ("stratum", "psu"):
        if blank := weighted[key].null_count():
            raise InputError(f"{name}: {blank:,} people have a weight but no {columns[key]}.")
    return design


def survey_years(survey: Survey, table: Table) -> pl.Series:
    named = survey.year_in_name(table.name)
    column = table.find(survey.year_column)
    if column is None or table.rows[column].count() == 0:
        if named is None:
            raise InputError(
                f"{table.name} has no column `{survey.year_column}`, and its name gives no year."
            )
        return pl.repeat(named, table.rows.height, dtype=pl.Int32, eager=True)
    years = numbers(table.rows[column], table.name)
    wanted = "a year from 2007 on"
    if survey.releases:
        known = {float(row["release_number"]): year for year, row in survey.years.items()}
        years = years.replace_strict(known, default=None, return_dtype=pl.Float64)
        wanted = f"the number of a cycle of {survey.span(survey.years)}"
    is_year = (years.is_between(2007, 2099) & (years % 1 == 0)).fill_null(False)
    if not is_year.all():
        raise InputError(
            f"{table.name}, column {column}: every row needs {wanted}, and row "
            f"{(~is_year).arg_true()[0] + 1:,} below the header has none. Is it a total or a note?"
        )
    if named is not None and not (years == named).any():
        raise InputError(f"{table.name} is named for {named}, but its rows are of {years[0]:.0f}.")
    return years.cast(pl.Int32)


def with_keys_as_typed(table: Table, column: pl.Series) -> pl.Series:
    """A key stays a number only if that loses nothing of it."""
    if column.dtype == pl.String:
        return column
    key = table.key(column.name)
    return column if key.equals(as_text(column)) else key


def labels_of(table: Table) -> dict[str, str]:
    return {column.lower(): label for column, label in table.labels.items()}


def by_year(survey: Survey, table: Table) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each year's rows, under lower-case names."""
    years, keys = survey_years(survey, table), survey.keys.values()
    columns = [with_keys_as_typed(table, c) if c.name.lower() in keys else c for c in table.rows]
    rows = pl.DataFrame([column.alias(column.name.lower()) for column in columns])
    for year in years.unique().sort():
        yield year, rows.filter(years == year)


def split_years(survey: Survey, table: Table) -> Iterator[tuple[int, pl.DataFrame]]:
    """A main file's years, each with a sound design and in the order of its IDs."""
    for year, rows in by_year(survey, table):
        columns = design_columns(survey, rows.columns, year, survey.usual_weight)
        if columns["weight"] not in rows.columns:  # an extract may have only its own study's weight
            others = (c.name for c in rows if c.name.startswith(survey.weight_prefix) and c.count())
            columns["weight"] = next(others, survey.usual_weight)
        yield year, rows[design_of(survey, rows, columns, table.name)["source_id"].arg_sort()]


def digest_of(rows: pl.DataFrame) -> str:
    """A hash of the content, alike for the same rows in any format and order of columns."""
    digest = hashlib.sha256()
    for name in sorted(rows.columns):
        column = rows[name]
        if column.count():
            digest.update(name.encode() + b"\0")
            if column.dtype == pl.String:
                digest.update(column.fill_null("").str.join("\0").item().encode())
            else:
                digest.update(column.to_numpy().tobytes())
    return digest.hexdigest()[:24]

"""Putting the rows of `int_problems` into words."""

from typing import Any

import polars as pl

from flows.surveys import DEFAULT, Survey, surveys
from flows.warehouse import tables
from flows.warehouse.database import Connection
from ml.errors import InputError

SHOWN = 8


def about_a_formula(row: dict[str, Any]) -> str:
    is_requirement = row["variable"].startswith("require:")
    name = f"the requirement {row['label']!r}" if is_requirement else row["variable"]
    opening = f"{row['file_name']}: the formula of {name}, {row['formula']}, gives"
    if row["problem"] == "implausible":
        return f"{opening} {row['people']:,} results outside its minimum and maximum."
    is_yes_no = (row["minimum"], row["maximum"]) == (0, 1)
    return f"{opening} results that are not {'yes or no' if is_yes_no else 'among its levels'}."


def sentence(row: dict[str, Any]) -> str:
    where = f"{row['file_name']}, column {row['raw_column']}"
    if row["raw_column"] is None:
        return about_a_formula(row)
    if row["problem"] == "missing_outcome_column":
        return f"{where}: the outcome needs this column, and it is missing or empty."
    if row["problem"] == "unknown_code":
        return f"{where}: unknown code {row['code']:g} in {row['people']:,} rows." + (
            f" Its codes are {row['known_codes']}." if row["known_codes"] else ""
        )
    return (
        f"{where}: {row['people']:,} of {row['people_in_file']:,} values are outside "
        f"{row['minimum']:g} to {row['maximum']:g} {row['unit'] or ''}".rstrip()
        + f", typically {row['typical_value']:g}. Has the unit changed, or is that a missing code?"
    )


def remedy(unknown: pl.DataFrame, survey: Survey) -> list[str]:
    lines = [
        f"Look the codes up in {survey.agency}'s guide, and add them to a study file:",
        "",
        f"extends: {'cvd' if survey.survey == DEFAULT else survey.survey}",
        "corrections:",
    ]
    fixes = unknown.group_by("variable", "code", maintain_order=True).agg("survey_year")
    for variable, code, years in fixes.iter_rows():
        lines += [
            f"  - variable: {variable}",
            f"    years: {years}",
            f"    missing: [{code:g}]  # or, if it has a meaning: codes: {{{code:g}: VALUE}}",
        ]
    return lines


def refuse(problems: pl.DataFrame, survey: Survey | None) -> None:
    """Raises one message for all the problems, if any. With a survey, it says how to mend them."""
    if problems.is_empty():
        return
    is_first = pl.struct("variable", "problem").is_first_distinct()
    problems = problems.sort("survey_year", "variable", "code")
    problems = problems.filter(pl.col("raw_column").is_not_null() | is_first)
    shown = problems.head(SHOWN)
    lines = list(dict.fromkeys(map(sentence, shown.iter_rows(named=True))))
    if len(problems) > SHOWN:
        lines.append(f"There are {len(problems) - SHOWN:,} more.")
    unknown = shown.filter(problem="unknown_code").drop_nulls("raw_column")
    if survey and (own := unknown.filter("is_own")["variable"].unique().sort().to_list()):
        lines.append(
            f"Look the codes up in {survey.agency}'s guide, and add them to {', '.join(own)} under "
            "`variables`. A "
            "yes/no question often needs codes: {1: 1, 2: 0} and missing: [7, 8, 9]."
        )
    if survey and len(bundled := unknown.filter(is_own=False)):
        lines += remedy(bundled, survey)
    raise InputError("\n".join(lines))


def require_none(connection: Connection, table: str) -> None:
    key = tables.read(connection, "select survey from raw.study").item()
    refuse(tables.read(connection, f"from {table}"), surveys().get(key, surveys()[DEFAULT]))

"""Putting the rows of `int_problems` into words."""

from typing import Any

import polars as pl

from ml.errors import InputError

SHOWN = 8


def sentence(row: dict[str, Any]) -> str:
    where = f"{row['file_name']}, column {row['raw_column']}"
    if row["problem"] == "missing_outcome_column":
        return f"{where}: the outcome needs this column, and it is missing or empty."
    if row["problem"] == "unknown_code":
        return f"{where}: unknown code {row['code']:g} in {row['people']:,} rows."
    return (
        f"{where}: {row['people']:,} of {row['people_in_file']:,} values are outside "
        f"{row['minimum']:g} to {row['maximum']:g} {row['unit'] or ''}".rstrip()
        + f", typically {row['typical_value']:g}. Has the unit changed, or is that a missing code?"
    )


def remedy(unknown: pl.DataFrame) -> list[str]:
    lines = [
        "Look the codes up in KDCA's guide, and add them to a study file:",
        "",
        "extends: cvd",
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


def refuse(problems: pl.DataFrame, can_correct: bool = True) -> None:
    """Raises one message for all the problems, if there are any."""
    if problems.is_empty():
        return
    shown = problems.sort("survey_year", "variable", "code").head(SHOWN)
    lines = list(dict.fromkeys(map(sentence, shown.iter_rows(named=True))))
    if len(problems) > SHOWN:
        lines.append(f"There are {len(problems) - SHOWN:,} more.")
    unknown = shown.filter(problem="unknown_code")
    raise InputError("\n".join(lines + (remedy(unknown) if can_correct and len(unknown) else [])))

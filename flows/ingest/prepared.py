"""A finished table as a study: its columns become variables, and each choice is reported."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from flows.ingest import yearly
from flows.ingest.cells import as_text, looks_numeric, numbers
from flows.ingest.formats import Table, read_table
from flows.ingest.store import PREPARED, YearFile
from flows.study.codebook import reserved_names
from flows.study.settings import Outcome, Population, Study, Variable
from flows.text import suggestion
from ml.errors import InputError

MAX_CATEGORIES = 20
NAMED_LIKE_AN_ID = re.compile(
    r"(?i:^(id|no\.?|index|row|key|seqn|pid|번호)$|[\W_](id|no|key)$|^id[\W_]|아이디|번호$)|[a-z]I[Dd]$"
)
YES_NO = [("no", "yes"), ("false", "true"), ("n", "y"), ("control", "case")]
YES_NO += [
    ("negative", "positive"),
    ("아니오", "예"),
    ("아니요", "예"),
    ("없음", "있음"),
    ("무", "유"),
]


@dataclass(frozen=True)
class TableSource:
    path: Path
    outcome: str
    weight: str | None = None
    stratum: str | None = None
    psu: str | None = None


@dataclass(frozen=True)
class Prepared:
    study: Study
    file: YearFile
    design: pl.DataFrame
    rows: pl.DataFrame
    notes: list[str]


def column_of(table: Table, name: str) -> pl.Series:
    if (found := table.find(name.strip())) is None:
        raise InputError(
            f"{table.name} has no column {name!r}." + suggestion(name, table.rows.columns)
        )
    return table.rows[found]


def categories_of(column: pl.Series, file_name: str) -> list[str]:
    """No before yes; otherwise the most common first. The first is the reference."""
    values = column.drop_nulls().alias("value")
    if values.str.contains("\ufffd").sum() > len(values) / 10:
        raise InputError(
            f"{file_name}, column {column.name}: the categories cannot be read, because the file "
            "mixes encodings or has damaged text. Save it again as UTF-8."
        )
    spellings = values.value_counts().sort("count", "value", descending=[True, False])
    merged = spellings.group_by(lower=pl.col("value").str.to_lowercase()).agg(
        pl.first("value"), pl.sum("count")
    )
    by_lower = dict(
        merged.sort("count", "lower", descending=[True, False])["lower", "value"].iter_rows()
    )
    pair = next((pair for pair in YES_NO if set(pair) == set(by_lower)), by_lower)
    return [by_lower[key] for key in pair]


def is_identifier(column: pl.Series) -> bool:
    values = column.drop_nulls()
    is_distinct = values.n_unique() == len(column)
    if NAMED_LIKE_AN_ID.search(column.name):
        return values.n_unique() > MAX_CATEGORIES
    if column.dtype == pl.String:
        return is_distinct
    return is_distinct and bool((values.sort().diff().drop_nulls() == 1).all())


def is_repeated_person(identifier: pl.Series) -> bool:
    """An ID with a few rows each. Split by row, a person would be both learned and tested."""
    return not identifier.has_nulls() and len(identifier) / 20 <= identifier.n_unique() < len(
        identifier
    )


def is_numeric_with_strays(column: pl.Series) -> bool:
    values = column.drop_nulls()
    return values.n_unique() > MAX_CATEGORIES and looks_numeric(values).sum() > len(values) / 2


def outcome_variable(column: pl.Series, file_name: str) -> tuple[Variable, list[str]]:
    levels = categories_of(column, file_name) if column.dtype == pl.String else []
    is_yes_no = tuple(level.lower() for level in levels) in YES_NO
    values = column.drop_nulls().unique().sort().to_list()
    if not is_yes_no and set(values) != {0, 1}:
        raise InputError(
            f"{file_name}, column {column.name}: the outcome must be 0 and 1, or no and yes, with "
            f"blanks for unknown. It has {', '.join(map(str, values[:6])) or 'no values'}."
        )
    return Variable(column=column.name, kind="binary", label=column.name), levels


def predictors_from(column: pl.Series, levels: list[str], label: str) -> dict[str, Variable]:
    if len(levels) < 2:
        is_flag = not levels and set(column.drop_nulls().unique().head(3)) <= {0, 1}
        kind = "binary" if is_flag else "continuous"
        return {
            column.name: Variable.model_validate(
                {"column": column.name, "kind": kind, "label": label}
            )
        }
    return {
        column.name if len(levels) == 2 else f"{column.name}: {level}": Variable(
            column=column.name,
            kind="binary",
            label=f"{label}: {level}",
            codes={code: code == position for code in range(len(levels))},
        )
        for position, level in enumerate(levels)
        if position
    }


def design_from(table: Table, source: TableSource, ids: pl.Series) -> pl.DataFrame:
    def given(name: str | None, default: pl.Series) -> pl.Series:
        return column_of(table, name) if name else default

    ones = pl.repeat(1.0, len(ids), eager=True)
    stratum = as_text(given(source.stratum, ones))
    # Surveys often number their PSUs afresh in each stratum.
    psu = stratum + "/" + as_text(given(source.psu, ids))
    weight = numbers(given(source.weight, ones), table.name)
    rows = pl.DataFrame({"ID": ids, "stratum": stratum, "PSU": psu, "weight": weight})
    names = {"source_id": "ID", "stratum": "stratum", "psu": "PSU", "weight": "weight"}
    return yearly.design_of(rows, names, table.name)


def free_name(name: str, taken: set[str]) -> str:
    # polars would read "*" and "^...$" as patterns.
    while name.lower() in taken or name == "*" or (name.startswith("^") and name.endswith("$")):
        name += "_"
    taken.add(name.lower())
    return name


def prepare(source: TableSource, base: Study) -> Prepared:
    table = read_table(source.path, keep_missing_codes=False)
    outcome = column_of(table, source.outcome)
    design_names = [name for name in (source.weight, source.stratum, source.psu) if name]
    skipped = {column_of(table, name).name for name in design_names + base.drop_predictors}
    skipped |= {outcome.name, yearly.SYNTHETIC_MARK}
    target, levels = outcome_variable(outcome, table.name)
    taken = reserved_names()
    outcome_name = free_name(outcome.name, taken)
    variables, categories = {outcome_name: target}, {outcome.name: levels}
    ids, notes = None, []
    for column in (column for column in table.rows if column.name not in skipped):
        is_text = column.dtype == pl.String
        if is_text and is_numeric_with_strays(column) and not NAMED_LIKE_AN_ID.search(column.name):
            column, is_text = numbers(column, table.name), False
        if is_identifier(column):
            notes.append(f"{column.name} looks like an identifier, so it is not a predictor.")
            if ids is None and column.drop_nulls().n_unique() == len(column):
                ids = as_text(column)
            elif not source.psu and is_repeated_person(column):
                source = replace(source, psu=column.name)
                notes.append(f"Rows that share a {column.name} are kept on one side of the split.")
            continue
        if is_text and column.drop_nulls().n_unique() > MAX_CATEGORIES:
            notes.append(f"{column.name} has over {MAX_CATEGORIES} texts, so it is left out.")
            continue
        categories[column.name] = levels = categories_of(column, table.name) if is_text else []
        if len(levels) > 1:
            notes.append(f"{column.name} is a category, compared against {levels[0]!r}.")
        label = table.labels.get(column.name, column.name)
        for wanted, variable in predictors_from(column, levels, label).items():
            variables[name := free_name(wanted, taken)] = variable
            if name != wanted:
                notes.append(f"The column {wanted} is called {name}, because its name is taken.")
    if len(variables) == 1:
        raise InputError(f"{table.name} has no column that could be a predictor.")
    if not (design_names or source.psu):
        notes.append("No design was given, so each row is its own cluster and none is duplicated.")
    if ids is None:
        ids = pl.int_range(1, table.rows.height + 1, eager=True).cast(pl.String)
    study = base.model_copy(
        update={
            "years": [],
            "outcome": Outcome(name=outcome.name, any_of=[outcome_name]),
            "predictors": list(variables)[1:],
            "add_predictors": [],
            "drop_predictors": [],
            "variables": variables,
            "corrections": [],
            "categories": {name: levels for name, levels in categories.items() if levels},
            "population": Population(min_age=None),
            "copies_per_row": base.copies_per_row if source.weight else 1,
        }
    )
    design = design_from(table, source, ids)
    order = ids.arg_sort()
    design, rows = design[order], table.rows[order]
    digest = yearly.digest_of(rows) + yearly.digest_of(design)
    is_synthetic = yearly.SYNTHETIC_MARK in rows.columns
    return Prepared(
        study, YearFile(PREPARED, table.name, digest, len(rows), is_synthetic), design, rows, notes
    )

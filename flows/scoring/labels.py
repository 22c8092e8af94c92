"""Matching a file's columns and value labels to those of a prepared table's model."""

import polars as pl

from flows.ingest import cells
from flows.ingest.coding import folded
from flows.ingest.table import Table
from flows.prepared.words import bare, unanswered
from flows.study.settings import Study
from ml.errors import InputError


def as_in_training(table: Table, found: str, levels: dict[float, str], is_text: bool) -> pl.Series:
    """`levels` are the training file's labels. Where both files have labels, those count."""
    column, labels = table.rows[found], table.value_labels.get(found, {})
    codes = {folded(bare(label)): code for code, label in levels.items()}
    if column.dtype == pl.String or (is_text and not labels):
        # A category such as 1,3 or 01 is text, even in a file where all of them look like numbers.
        texts = cells.cleaned(table.as_typed(found))
        known = {text: codes.get(folded(bare(text))) for text in texts.drop_nulls().unique()}
        return texts.replace({t: f"{code:.15g}" for t, code in known.items() if code is not None})
    column = column.replace(dict.fromkeys(unanswered(labels)))
    if is_text:
        return cells.as_text(column).replace({f"{c:.15g}": label for c, label in labels.items()})
    moved = {
        code: codes.get(folded(bare(label))) for code, label in labels.items() if code in column
    }
    for code in (code for code, to in moved.items() if to is None and code in levels):
        raise InputError(
            f"{table.name}, column {found}: {code:g} is labelled {labels[code]!r}, and the model "
            f"learned it as {levels[code]!r}. Use the model's labels, or remove them."
        )
    return column.replace({code: to for code, to in moved.items() if to is not None})


def columns_for(table: Table, study: Study, wanted: list[str]) -> pl.DataFrame:
    """Those of the model's columns that the file has, under the model's names and codes."""
    columns = {}
    for variable in (study.variables[name] for name in wanted):
        if found := table.find(variable.column):
            levels = {c: label for c, label in variable.levels.items() if not isinstance(c, str)}
            is_text = variable.column in study.categories
            columns[variable.column] = as_in_training(table, found, levels, is_text)
    return pl.DataFrame(columns)

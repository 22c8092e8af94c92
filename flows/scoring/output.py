"""The file of scores, with the input's own columns beside them."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from flows.files import replacing, write_csv
from flows.ingest.table import Table
from flows.ingest.yearly import with_keys_as_typed
from flows.prepared.settings import free_name

OUTPUTS = (".csv", ".xlsx", ".parquet")
EXCEL_ROWS = 2**20 - 1  # below the header


def as_given(table: Table, name: str, is_measured: bool) -> pl.Series:
    """A column that the model does not read may hold codes such as 1.10, which stay as typed."""
    column, typed = table.rows[name], table.typed[name]
    if typed.dtype == pl.String and not (is_measured and column.dtype == pl.Float64):
        plain = typed.cast(pl.Float64, strict=False).cast(pl.String)
        is_lossless = column.dtype == pl.Float64 and (
            plain.equals(typed) or with_keys_as_typed(table, column).dtype == pl.Float64
        )
        if not is_lossless or column.count() < table.as_typed(name).count():
            return typed
    is_whole = ((column % 1 == 0) & (column.abs() < 2**53)).all()
    return column.cast(pl.Int64) if is_whole else column


def with_input(
    scores: pl.DataFrame, table: Table, ids: str | None, read: Collection[str]
) -> pl.DataFrame:
    """A column with the name of one of ours is called input_NAME."""
    taken, given = set(scores.columns), []
    for name in (name for name in table.rows.columns if (name, name.lower()) != (ids, "id")):
        called = free_name(f"input_{name}" if name.lower() in taken else name, taken)
        column = table.as_typed(name) if name == ids else as_given(table, name, name in read)
        given.append(column.alias(called))
    return scores.with_columns(given)


def write(rows: pl.DataFrame, out: Path) -> None:
    with replacing(out, is_private=True) as scratch:
        if out.suffix.lower() == ".parquet":
            rows.write_parquet(scratch)
        elif out.suffix.lower() == ".xlsx":
            from flows.report.excel import add_sheet, workbook

            with workbook(scratch) as book:
                add_sheet(book, "Scores", [], rows.columns, rows.iter_rows())
        else:
            write_csv(rows, scratch)

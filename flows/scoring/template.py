"""An empty file with a model's columns, to fill in and score."""

import os
from pathlib import Path

import polars as pl

from flows.files import replacing, write_csv
from flows.report.excel import add_sheet, workbook
from flows.scoring.guide import fields
from flows.scoring.stored import Stored
from ml.errors import InputError


def write_template(stored: Stored, out: Path) -> str:
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError("A template's --out must end in .csv or .xlsx.")
    if os.path.lexists(out):
        raise InputError(f"{out} exists, and may have been filled in. Choose another --out.")
    columns = fields(stored)
    header = list(dict.fromkeys(["id", *(field.column for field in columns)]))
    guide = [field.line for field in columns]
    with replacing(out) as scratch:
        if out.suffix.lower() == ".csv":
            write_csv(pl.DataFrame(schema=header), scratch)
        else:
            with workbook(scratch) as book:
                add_sheet(book, "People", [], header, [])
                add_sheet(book, "Guide", [], ["What to enter"], ([line] for line in guide))
    advice = "Leave a cell blank if it is unknown, and delete a column that you never collect."
    return "\n".join([*guide, advice, str(out)])

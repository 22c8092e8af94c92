"""Random tables, and the ways in which people save them."""

import csv
import gzip
import io
import random

import pandas as pd
import polars as pl
import pyreadstat
import xlsxwriter
import xlwt

WORDS = ["남", "여", "서울 특별시", "never", "a, b", 'said "no"', "5'10\"", "x;y", "p|q", "=1+1"]
TEXT_FORMATS = [".csv", ".tsv", ".txt", ".csv.gz"]
FORMATS = [*TEXT_FORMATS, ".xlsx", ".xls", ".parquet", ".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"]


def random_table(rng: random.Random) -> pl.DataFrame:
    """An ID that is never blank, then numbers and texts with gaps."""
    count = rng.choice([1, 2, 5, 30, 80])
    draws = [
        lambda: float(rng.randint(0, 1)),
        lambda: float(rng.randint(-5, 3000)),
        lambda: round(rng.gauss(25, 4), 1),
        lambda: round(rng.uniform(1, 1.04), 3),
        lambda: rng.gauss(0, 1) * 10 ** rng.randint(-7, 7),
        lambda: rng.choice(WORDS),
        lambda: rng.choice([*WORDS, "two\nlines"]),
    ]
    columns = {"id": [f"P{i:03}" for i in range(count)]}
    for i in range(rng.randint(1, 7)):
        draw, gaps = rng.choice(draws), rng.choice([0, 0, 0.3])
        columns[f"v{i}"] = [None if row and rng.random() < gaps else draw() for row in range(count)]
    return pl.DataFrame(columns)


def laid_out(rng, rows, written):
    """The cells of a file: perhaps with an index, a margin, titles and empty rows."""
    grid = [list(rows.columns), *([written(cell) for cell in row] for row in rows.rows())]
    if rng.random() < 0.3:
        grid = [[i or "", *row] for i, row in enumerate(grid)]
    elif rng.random() < 0.2:
        grid = [["", *row] for row in grid]
    for _ in range(rng.choice([0, 0, 2])):
        grid.insert(rng.randint(0, len(grid)), [""] * rng.choice([0, len(grid[0])]))
    title = ["Survey of 2020"] + [""] * rng.choice([0, max(map(len, grid)) - 1])
    return [title, []] * (rng.random() < 0.3) + grid


def as_text(rng, rows):
    delimiter, blank = rng.choice(",;\t|"), rng.choice(["", "NA", ".", " ", ".R", "#N/A"])
    mark = rng.choice(".,")

    def written(cell):
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", mark)
        return blank if cell is None else cell

    csv.writer(
        text := io.StringIO(),
        delimiter=delimiter,
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(laid_out(rng, rows, written))
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "cp949", "utf-16"]))


def save_workbook(rng, rows, path):
    blank = rng.choice(["", "NA"])
    sheets = {"data": laid_out(rng, rows, lambda cell: blank if cell is None else cell)}
    if rng.random() < 0.5:
        sheets = {"codebook": [["name", "meaning"], ["id", "Person"]]} | sheets
    is_old = path.suffix == ".xls"
    book = xlwt.Workbook() if is_old else xlsxwriter.Workbook(path, {"strings_to_formulas": False})
    for name, grid in sheets.items():
        sheet = book.add_sheet(name) if is_old else book.add_worksheet(name)
        top = rng.choice([0, 3])
        for i, row in enumerate(grid):
            for j, cell in enumerate(row):
                sheet.write(top + i, j, cell)
    book.save(path) if is_old else book.close()


def save(rng, rows, path):
    if path.name.endswith(tuple(TEXT_FORMATS)):
        data = as_text(rng, rows)
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    elif path.suffix in (".xlsx", ".xls"):
        save_workbook(rng, rows, path)
    elif path.suffix == ".parquet":
        frame = rows.to_pandas().set_axis(pd.Index(rng.sample(range(999), len(rows))))
        frame.to_parquet(path)
    elif path.suffix in (".sav", ".zsav"):
        packing = (
            {"compress": True} if path.suffix == ".zsav" else {"row_compress": rng.random() < 0.5}
        )
        pyreadstat.write_sav(rows.to_pandas(), path, **packing)
    else:
        write = getattr(pyreadstat, f"write_{path.suffix[1:].replace('xpt', 'xport')}")
        write(rows.to_pandas(), path)

"""Finding the table in a CSV file or a spreadsheet, which may have titles and empty rows."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from flows import limits
from flows.text import decode
from ml.errors import InputError

LOOKAHEAD = 40  # rows


def filled(row: Sequence[str | None]) -> int:
    """Counts the first cell whatever it holds, because an index column has no name."""
    return 1 + sum(bool(cell and cell.strip()) for cell in row[1:])


def header_position(rows: Sequence[Sequence[str | None]]) -> int:
    """The first row that is nearly as full as any. Titles are sparser."""
    fullest = max(map(filled, rows))
    return next(i for i, row in enumerate(rows) if filled(row) >= 0.8 * fullest)


def named(body: pl.DataFrame, header: Sequence[str | None], name: str) -> pl.DataFrame:
    """Gives the columns their names, and drops those without one, such as a row index."""
    names = {i: cell.strip() for i, cell in enumerate(header) if cell and cell.strip()}
    counts = Counter(column.lower() for column in names.values())
    if repeated := [column for column in names.values() if counts[column.lower()] > 1]:
        raise InputError(
            f"{name} has more than one column called {repeated[0]!r}. Rename one, or add a header "
            "row if there is none."
        )
    return pl.DataFrame([body.to_series(i).alias(column) for i, column in names.items()])


def first_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text), delimiter=delimiter), LOOKAHEAD))


def delimiter_of(text: str) -> str:
    """The one that cuts the most rows into the same number of cells, and then the most cells."""

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in first_rows(text, delimiter) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(",;\t|", key=regularity)


def read_delimited(path: Path) -> pl.DataFrame:
    from pyarrow import csv as arrow_csv
    from pyarrow import string

    csv.field_size_limit(2**24)
    text = decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    head = text[: 2**22]
    if not head.strip():
        raise InputError(f"{path.name} is empty.")
    delimiter = delimiter_of(head)
    rows = first_rows(head, delimiter)
    position = header_position(rows)
    header = rows[position]
    limits.require_shape(text.count("\n"), len(header), path.name)
    reader = csv.reader(io.StringIO(head), delimiter=delimiter)
    next(islice(reader, position, None))
    body = text.split("\n", reader.line_num)[reader.line_num :]
    if not body or not body[0].strip():
        raise InputError(f"{path.name} has no rows.")

    ragged: list[arrow_csv.InvalidRow] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        if row.text.strip(f"{delimiter} \t\x1a"):
            ragged.append(row)
        return "skip"

    positions = [str(i) for i in range(len(header))]
    table = arrow_csv.read_csv(
        io.BytesIO(body[0].encode()),
        read_options=arrow_csv.ReadOptions(
            column_names=positions, use_threads=False, block_size=2**25
        ),
        parse_options=arrow_csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        convert_options=arrow_csv.ConvertOptions(column_types=dict.fromkeys(positions, string())),
    )
    if ragged:
        row = ragged[0]
        shape = f"{row.actual_columns} cells where the header has {row.expected_columns}"
        if row.actual_columns < row.expected_columns and text.rstrip().endswith(row.text.rstrip()):
            raise EOFError(f"its last row has {shape}")
        raise InputError(f"{path.name}: row {row.number} below the header has {shape}.")
    return named(pl.DataFrame(table), header, path.name)


def read_excel(path: Path) -> pl.DataFrame:
    import fastexcel

    workbook = fastexcel.read_excel(path)
    sheets = [workbook.load_sheet(name, header_row=None) for name in workbook.sheet_names]
    tables = [s for s in sheets if s.visible == "visible" and s.height > 1 and s.width > 1]
    if len(tables) != 1:
        raise InputError(
            f"{path.name} has {len(tables)} sheets with a table, and needs exactly one. "
            "Save the data as a workbook of its own."
        )
    name = tables[0].name
    head = workbook.load_sheet(name, header_row=None, n_rows=LOOKAHEAD, dtypes="string")
    rows = head.to_polars().rows()
    position = header_position(rows)
    # Read below the header, so that numbers keep their type and with it their full precision.
    body = workbook.load_sheet(
        name, header_row=None, skip_rows=position + 1, schema_sample_rows=None
    )
    return named(body.to_polars(), rows[position], path.name)

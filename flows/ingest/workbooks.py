"""Reading one sheet of an Excel workbook."""

import io
import re
import zipfile
from collections.abc import Collection, Sequence
from typing import Any

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from flows import limits
from flows.ingest.cells import BLANK
from flows.ingest.grids import header_position, named
from flows.ingest.table import Table, plain_name
from ml.errors import InputError

FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</c>)')
UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>)?</c>')


def check_sheets(data: bytes, name: str) -> None:
    """The reader allocates the whole rectangle that a sheet's values span, and computes nothing."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require(size, limits.FILE_BYTES, name, "bytes when unpacked")
        for part in (part for part in archive.namelist() if "worksheets/" in part):
            width, height, sheet = b"", 0, archive.read(part)
            if b"</f>" in sheet and UNCALCULATED.search(sheet):
                raise InputError(
                    f"{name} has formulas without results. Open it in Excel and save it."
                )
            for cell in FILLED_CELL.finditer(sheet):
                width, height = max(width, cell[1].rjust(3, b"@")), int(cell[2])
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(width)))
            limits.require_shape(height, columns, name)


def text_of(cell: object) -> str:
    """A number among texts is written so that 1.025 cannot pass for a thousand."""
    if not isinstance(cell, float):
        return str(cell)
    return re.sub(r"(\.\d{3})$", r"\g<1>0", str(cell).removesuffix(".0"))


def column_of(cells: Sequence[Any]) -> pl.Series:
    if all(
        isinstance(cell, float | int) or re.match(BLANK, str(cell).strip()) for cell in set(cells)
    ):
        return pl.Series([None if isinstance(c, str) else c for c in cells], dtype=pl.Float64)
    return pl.Series(map(text_of, cells), dtype=pl.String)


def rows_of(sheet: CalamineSheet) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]  # one ID beside several visits
    return [row for row in rows if any(cell != "" for cell in row)]


def read_workbook(data: bytes, name: str, wanted: str | None, expected: Collection[str]) -> Table:
    """Reads the `wanted` sheet, the only one, or the only one with an expected column."""
    if data.startswith(b"PK"):
        check_sheets(data, name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = [title for title in book.sheet_names if title.lower() == (wanted or title).lower()]
    hidden = [s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
    sheets = {title: book.get_sheet_by_name(title, load_merged_cells=True) for title in titles}
    grids = {title: rows for title, sheet in sheets.items() if (rows := rows_of(sheet))}
    headers = {t: rows[header_position(rows)] for t, rows in grids.items() if t not in hidden}
    fitting = [
        t for t in headers if any(plain_name(str(c)).lower() in expected for c in headers[t])
    ]
    if len(found := fitting or list(grids)) != 1:
        raise InputError(
            f"{name} needs one sheet of data, and has {', '.join(map(repr, book.sheet_names))}. "
            "Name one of these with --sheet or, for a yearly file, save it on its own."
        )
    rows, position = grids[found[0]], header_position(grids[found[0]], expected)
    columns = (column_of(cells[1:]) for cells in zip(*rows[position:], strict=True))
    table = named(columns, list(map(text_of, rows[position])), position, name)
    if len(grids) > 1:
        table.notes.append(f"The sheet {found[0]!r} was read.")
    return table

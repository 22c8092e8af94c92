"""Excel files, of the manuscript's tables and of scores."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

import polars as pl
import xlsxwriter
from xlsxwriter.format import Format

from flows.report.exhibit import Table

A4 = 9  # Excel's code for the paper size


def workbook(path: Path) -> xlsxwriter.Workbook:
    return xlsxwriter.Workbook(path, {"in_memory": True, "nan_inf_to_errors": True})


def add_sheet(
    book: xlsxwriter.Workbook,
    name: str,
    above: list[str],
    header: list[str],
    rows: Iterable[Iterable[object]],
) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    # Text is never taken for a formula or a link.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
    sheet.write_column(0, 0, above, bold)
    sheet.write_row(len(above), 0, header, bold)
    for i, row in enumerate(rows, start=len(above) + 1):
        sheet.write_row(i, 0, row)
    sheet.set_column(0, 0, 40)
    sheet.set_column(1, len(header), 22)
    sheet.freeze_panes(len(above) + 1, 0)


def add_table(book: xlsxwriter.Workbook, table: Table, warnings: list[str]) -> None:
    """As it is printed."""
    sheet, widths = book.add_worksheet(table.label), table.widths

    def look(is_bold: bool, align: str = "left", border: int = 0) -> Format:
        options = {"bold": is_bold, "align": align, "top": border, "bottom": border}
        return book.add_format(options | {"text_wrap": True, "valign": "top"})

    def make_room(row: int, texts: Iterable[str], spaces: Iterable[int]) -> None:
        lines = (
            len(textwrap.wrap(text, space - 1)) for text, space in zip(texts, spaces, strict=True)
        )
        sheet.set_row(row, 15 * max(1, *lines))

    def across(row: int, text: str, is_bold: bool) -> None:
        sheet.merge_range(row, 0, row, len(widths) - 1, "")
        sheet.write_string(row, 0, text, look(is_bold))
        make_room(row, [text], [int(0.9 * sum(widths))])

    above = [*warnings, table.heading]
    for i, text in enumerate(above):
        across(i, text, is_bold=True)
    for j, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        align = "left" if j < table.text_columns else "right"
        sheet.set_column(j, j, widths[j], look(False, align))
        sheet.write_string(len(above), j, heading, look(True, align, border=1))
        for i, text in enumerate(cells, start=len(above) + 1):
            sheet.write_string(i, j, text)
    for i, texts in enumerate([table.header, *table.rows], start=len(above)):
        make_room(i, texts, widths)
    across(len(above) + len(table.rows) + 2, table.note, is_bold=False)
    sheet.freeze_panes(len(above) + 1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.set_paper(A4)
    sheet.fit_to_pages(1, 0)


def write(
    path: Path, warnings: list[str], tables: Iterable[Table], numbers: dict[str, pl.DataFrame]
) -> None:
    """The tables as they are printed, then the figures behind them at full precision."""
    with workbook(path) as book:
        for table in tables:
            add_table(book, table, warnings)
        for name, frame in numbers.items():
            flat = frame.with_columns(pl.col(pl.List(pl.String)).list.join("; "))
            add_sheet(book, name, warnings, flat.columns, flat.iter_rows())

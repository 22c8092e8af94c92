"""The manuscript pack's Word and Excel files."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
import xlsxwriter

from flows.report.tables import Table
from flows.text import NOT_IN_XML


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


def write_excel(
    path: Path, warnings: list[str], tables: Iterable[Table], numbers: dict[str, pl.DataFrame]
) -> None:
    """The tables as they are printed, then the figures behind them at full precision."""
    with workbook(path) as book:
        for table in tables:
            rows = [*table.rows, [], [table.note]]
            add_sheet(
                book, table.title.partition(".")[0], [*warnings, table.title], table.header, rows
            )
        for name, frame in numbers.items():
            add_sheet(book, name, warnings, frame.columns, frame.iter_rows())


def write_word(
    path: Path,
    warnings: list[str],
    sections: dict[str, str] | None = None,
    tables: Iterable[Table] = (),
) -> None:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Cm, Pt

    def clean(text: str) -> str:
        return NOT_IN_XML.sub(" ", text)

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = (
        Cm(21),
        Cm(29.7),
        Cm(1.8),
        Cm(1.8),
    )
    page.header.paragraphs[0].add_run(" ".join(warnings)).bold = True
    for heading, text in (sections or {}).items():
        document.add_heading(heading, level=2)
        document.add_paragraph(clean(text))
    for table in tables:
        document.add_heading(table.title, level=2)
        grid = document.add_table(len(table.rows) + 1, len(table.header), style="Light Shading")
        widths = [2.2] * table.text_columns + [1.3] * (len(table.header) - table.text_columns)
        for i, (row, texts) in enumerate(zip(grid.rows, [table.header, *table.rows], strict=True)):
            for j, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                cell.width, paragraph = Cm(17.4 * widths[j] / sum(widths)), cell.paragraphs[0]
                run = paragraph.add_run(clean(text))
                run.font.size, run.bold = Pt(8), i == 0
                if j >= table.text_columns:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        document.add_paragraph().add_run(clean(table.note)).font.size = Pt(8)
    document.save(str(path))

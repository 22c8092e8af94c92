"""The manuscript pack's Word files."""

from collections.abc import Iterable
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from flows.report.exhibit import Table
from flows.text import NOT_IN_XML

TEXT_WIDTH = 17.4  # cm, on A4


def clean(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)


def blank(warnings: list[str]) -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm((21 - TEXT_WIDTH) / 2)
    page.header.paragraphs[0].add_run(" ".join(warnings)).bold = True
    heading = document.styles["Heading 2"].font
    heading.color.rgb, heading.size = RGBColor(0, 0, 0), Pt(11)
    small = document.styles.add_style("Table text", WD_STYLE_TYPE.PARAGRAPH)
    small.font.size, small.paragraph_format.space_after = Pt(8), Pt(1)
    return document


def add_table(document: Document, table: Table) -> None:
    """On a page of its own, with its heading row repeated if it runs over."""
    is_first = not document.paragraphs
    title = document.add_heading(clean(table.heading), level=2)
    title.paragraph_format.page_break_before = not is_first
    grid = document.add_table(len(table.rows) + 1, len(table.header), style="Light Shading")
    grid.autofit, small = False, document.styles["Table text"].style_id
    look = grid._tbl.tblPr.find(qn("w:tblLook"))  # rules, without the style's shaded bands
    look.attrib.update({qn("w:noHBand"): "1", qn("w:val"): "06A0"})
    # Text can wrap anywhere, so it gives way to figures.
    shares = [width**0.75 for width in table.widths]
    widths = [Cm(TEXT_WIDTH * share / sum(shares)) for share in shares]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for i, (row, texts) in enumerate(zip(grid.rows, [table.header, *table.rows], strict=True)):
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit" if i else "w:tblHeader"))
        for j, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.width, paragraph = widths[j], cell.paragraphs[0]
            paragraph._p.style = small  # python-docx would search all styles for each cell
            paragraph.add_run(clean(text)).bold = i == 0
            if j >= table.text_columns:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    document.add_paragraph(clean(table.note), "Table text").paragraph_format.space_before = Pt(4)


def write(
    path: Path,
    warnings: list[str],
    sections: dict[str, str] | None = None,
    tables: Iterable[Table] = (),
) -> None:
    document = blank(warnings)
    for heading, text in (sections or {}).items():
        document.add_heading(heading, level=2)
        for paragraph in text.split("\n"):
            document.add_paragraph(clean(paragraph))
    for table in tables:
        add_table(document, table)
    document.save(str(path))

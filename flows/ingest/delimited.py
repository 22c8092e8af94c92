"""Reading CSV and its kin. Every line is part of a row, or is named in a refusal."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

import polars as pl

from flows import limits
from flows.ingest.grids import LOOKAHEAD, header_position, named
from flows.ingest.table import CutShortError, Table
from flows.text import decode
from ml.errors import InputError

STRAY_QUOTE = 'Look for a stray " there, or save the file from a spreadsheet.'
Record = tuple[range, list[str]]  # its lines, counted from 0, and its cells


def delimiter_of(lines: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    first = list(islice(filter(str.strip, lines), LOOKAHEAD))

    def regularity(delimiter: str) -> int:
        widths = Counter(len(next(csv.reader([line], delimiter=delimiter))) for line in first)
        is_rare = delimiter == " " and widths[1]  # so that a title's words are not columns
        return 0 if is_rare else max((n for width, n in widths.items() if width > 1), default=0)

    return max("\t;|, ", key=regularity)


def records(lines: list[str], delimiter: str, name: str) -> Iterator[Record]:
    whole_lines, start = (line + "\n" for line in lines), 0
    reader = csv.reader(whole_lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cell.strip(" \t\x1a") for cell in cells):
                yield range(start, reader.line_num), cells
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {start + 1}: {error}. {STRAY_QUOTE}") from error


def has_row_names(head: list[Record], lines: list[str], delimiter: str) -> bool:
    """R starts each row with its name, quoted or a count, and puts nothing above that column."""
    body, width = head[1:], len(head[0][1]) + 1
    is_counted = delimiter in "\t " and all(c[0] == str(i) for i, (_, c) in enumerate(body, 1))
    is_quoted = all(lines[span.start].startswith('"') for span, _ in head)
    is_longer = all(len(c) == width for _, c in body) and any(c[-1] for _, c in body)
    return is_longer and (is_counted or is_quoted)


def read_delimited(data: bytes, name: str, expected: Collection[str]) -> Table:
    csv.field_size_limit(limits.FILE_BYTES - 1)
    lines = decode(data).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    delimiter = delimiter_of(lines)
    if not (head := list(islice(records(lines, delimiter, name), LOOKAHEAD))):
        raise InputError(f"{name} is empty.")
    if has_row_names(head, lines, delimiter):
        head[0][1].insert(0, "")
    position = header_position([cells for _, cells in head], expected)
    header = head[position][1]
    needed, width = max(i for i, cell in enumerate(header, 1) if cell.strip()), len(header)
    limits.require_shape(len(lines), width, name)

    def could_be_row(line: str) -> bool:
        """Prose has a space and a word after every comma. A row has not, unless the header has."""
        prose = f"{re.escape(delimiter)} [^\\W\\d]"
        is_prose = len(re.findall(prose, line)) == line.count(delimiter)
        is_spaced = re.search(prose, lines[head[position][0].start])
        return line.count(delimiter) >= needed - 1 and not (
            is_prose and needed > 1 and not is_spaced
        )

    def checked() -> Iterator[list[str]]:
        for number, (span, cells) in enumerate(records(lines, delimiter, name)):
            where = f"{name}, line {span.start + 1}"
            if len(span) > 1 and sum(could_be_row(lines[i]) for i in span) > 1:
                raise InputError(
                    f"{where}: a quote takes in rows to line {span.stop}. {STRAY_QUOTE}"
                )
            if number <= position:
                continue
            if len(cells) < needed or any(cells[width:]):
                shape = f"{len(cells)} cells where the header has {width}"
                if len(cells) < needed and span.stop == len(lines):
                    raise CutShortError(name, f"its last line has {shape}")
                raise InputError(f"{where}: it has {shape}.")
            if [cells[0].lstrip("\ufeff").strip('"'), *cells[1:]] == header:
                raise InputError(f"{where}: the header comes again. Delete that line.")
            yield cells[:width] + [""] * (width - len(cells))

    rows, schema = checked(), dict.fromkeys(map(str, range(width)), pl.String)
    batches = iter(lambda: list(islice(rows, 2**20 // width)), [])  # to hold few Python strings
    body = pl.concat(
        [pl.DataFrame(schema=schema), *(pl.DataFrame(b, schema, orient="row") for b in batches)],
        rechunk=True,
    )
    # Where semicolons part the cells, 1.500 may well be fifteen hundred.
    return replace(named(body, header, position, name), mark="unknown" if delimiter == ";" else "")

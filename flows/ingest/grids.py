"""Finding the table in a text file or a sheet, which may have titles and unnamed columns."""

from collections.abc import Collection, Iterable, Sequence

import polars as pl

from flows.ingest.cells import looks_numeric
from flows.ingest.table import Table, plain_name, require_distinct
from ml.errors import InputError

LOOKAHEAD = 40  # rows


def header_position(rows: Sequence[Sequence[object]], expected: Collection[str] = ()) -> int:
    """The first full row that has an expected name, or else that is nearly as full as any."""
    names = [[plain_name(str(cell)).lower() for cell in row] for row in rows[:LOOKAHEAD]]
    # The first cell counts whatever it holds, because an index column has no name.
    filled = [1 + sum(map(bool, row[1:])) for row in names]
    known = [
        i for i, row in enumerate(names) if set(row) & set(expected) and filled[i] > max(filled) / 2
    ]
    if not known:
        return next(i for i, count in enumerate(filled) if count >= 0.8 * max(filled))
    # A header of two rows with merged cells has the name in both, and is fuller in the lower.
    is_double = known[0] + 1 in known and not looks_numeric(pl.Series(names[known[0] + 1])).any()
    return max(known[: 1 + is_double], key=filled.__getitem__)


def named(columns: Iterable[pl.Series], header: Sequence[str], titles: int, name: str) -> Table:
    """Gives the columns their names. One without a name, such as a row index, is left out."""
    names = [cell.strip() for cell in header]
    given = list(filter(None, names))
    if titles and looks_numeric(pl.Series(given, dtype=pl.String)).sum() > len(given) / 2:
        raise InputError(f"{name}: the first full row holds numbers. Give every column a name.")
    require_distinct(given, name)
    kept, notes = [], [f"{titles} row(s) above the header were taken for titles."] if titles else []
    for position, (column, title) in enumerate(zip(columns, names, strict=True), start=1):
        if title:
            kept.append(column.alias(title))
        elif position > 1 and (column.cast(pl.String) != "").any():
            notes.append(f"Column {position} has no name, so it is left out.")
    return Table(name, pl.DataFrame(kept), notes=notes)

"""A prepared table's file, and the columns that the user has named in it."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from flows.ingest.table import Table

OPTIONS = ("outcome", "id", "weight", "stratum", "psu", "sheet")


@dataclass(frozen=True)
class TableSource:
    path: Path
    outcome: str | None = None
    weight: str | None = None
    stratum: str | None = None
    psu: str | None = None
    id: str | None = None
    sheet: str | None = None


def given_units(table: Table, source: TableSource) -> tuple[pl.Series, pl.Series]:
    """Each row's stratum, and its PSU or, where none is given, its stratum again."""
    ones = pl.repeat("1", table.rows.height, eager=True)
    stratum = table.key(source.stratum) if source.stratum else ones
    # Surveys often number their PSUs afresh in each stratum.
    return stratum, stratum + "/" + table.key(source.psu) if source.psu else stratum

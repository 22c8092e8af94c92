"""Whether a column identifies rows or people."""

import re
from enum import Enum, auto

import numpy as np
import polars as pl

from flows.ingest import cells
from flows.prepared.kinds import MAX_CATEGORIES, holds_dates, is_mostly_numeric
from flows.prepared.likeness import Likeness, Rows

# A name only ever adds to what the values show.
NAMED_LIKE_AN_ID = re.compile(
    r"(?i:^(id|seqn|pid|mrn)$|[\W_](id|key)$|^id[\W_]|아이디|번호$"
    r"|^(patient|subject|person|participant|record|case|study|chart|serial)[\W_]?(id|no|number)$)"
    r"|[a-z]I[Dd]$"
)
MOST_VISITS = 20


class Role(Enum):
    PERSON = auto()  # shared by one person's rows
    PLACE = auto()  # an ID of something larger, such as a clinic
    UNCLEAR = auto()


def repeats(key: pl.Series) -> bool:
    return key.drop_nulls().is_duplicated().any()


def whole_numbers(column: pl.Series) -> np.ndarray | None:
    values = cells.parsed(column, "unknown").drop_nulls()
    is_whole = len(values) == column.count() and (values % 1 == 0).all()
    return values.to_numpy() if is_whole and (values.abs() < 2**53).all() else None


def is_counted_out(numbers: np.ndarray) -> bool:
    """Whether they were handed out, not measured: a measurement has a tie for two neighbours."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) == len(numbers) and (np.diff(values) == 1).all():
        return True
    ties = (counts * (counts - 1) / 2).sum()
    neighbours = (counts[1:] * counts[:-1])[np.diff(values) == 1].sum()
    return bool(neighbours / 2 - ties > 5 * np.sqrt(0.75 * neighbours))


def is_row_id(key: pl.Series, column: pl.Series) -> bool:
    """Different in every row, and not as a measurement can be."""
    if repeats(key) or key.count() < min(len(key), MAX_CATEGORIES + 1):
        return False
    if NAMED_LIKE_AN_ID.search(column.name):
        return True
    if column.dtype == pl.String:
        # 007 and 1003A are IDs. 0.5, <1 and "unknown" belong to a measurement.
        return not is_mostly_numeric(column) or column.str.contains(r"^[\w-]*\d[\w-]*$").all()
    numbers = whole_numbers(column)
    return numbers is not None and is_counted_out(numbers)


def of_text(key: pl.Series, likeness: Likeness, has_row_id: bool) -> Role | None:
    if likeness is Likeness.STRONG:
        return Role.PERSON
    if holds_dates(key):
        return None
    is_code = (
        key.str.contains(r"\d") & ~key.str.contains(r"\s|^\d+/\d+$")
    ).sum() > 0.9 * key.count()
    if likeness is Likeness.SOME:
        return Role.PERSON if is_code else Role.UNCLEAR
    if is_code and key.n_unique() > 0.95 * key.count():
        return Role.PERSON
    is_few_each = key.drop_nulls().unique_counts().max() <= MOST_VISITS  # type: ignore[operator]
    could_be_names = key.n_unique() < key.count() / 2
    return Role.UNCLEAR if (is_code or could_be_names) and is_few_each and not has_row_id else None


def of_numbers(numbers: np.ndarray, likeness: Likeness) -> Role | None:
    """These could be a measurement, so they are taken for an ID only on two kinds of evidence."""
    values = np.unique(numbers)
    if len(numbers) > MOST_VISITS * len(values):
        return Role.UNCLEAR if likeness is Likeness.STRONG else None
    is_nearly_distinct = len(values) > 0.8 * len(numbers)
    if (values != values.round()).any():  # such as 3.014, for person 14 of site 3
        needed = Likeness.STRONG if len(values) > len(numbers) / 2 else Likeness.SOME
        return Role.UNCLEAR if likeness >= needed else None
    if is_counted_out(numbers):
        return Role.PERSON if likeness or is_nearly_distinct else Role.UNCLEAR
    is_serial = values[0] >= 10**6 and len(str(int(values[0]))) == len(str(int(values[-1])))
    is_date = values[0] > 19_000_000 and values[-1] < 21_000_000
    return Role.UNCLEAR if likeness or (is_serial and is_nearly_distinct and not is_date) else None


def stem_of(key: pl.Series, rows: Rows) -> pl.Series | None:
    """P0001 of P0001-V2, if the rows that share that part are alike."""
    stem = key.str.replace(r"([-_./ ][^-_./ ]*|[A-Za-z]+\d{0,2})$", "")
    is_small = MAX_CATEGORIES < stem.n_unique() < key.n_unique() <= MOST_VISITS * stem.n_unique()
    return stem.alias(f"start of {key.name}") if is_small and rows.within(stem) else None


def role_of(key: pl.Series, column: pl.Series, rows: Rows, has_row_id: bool) -> Role | None:
    """For a column that is no row ID. `key` is the column as typed."""
    distinct = key.drop_nulls().n_unique()
    if distinct <= MAX_CATEGORIES:
        return None
    if NAMED_LIKE_AN_ID.search(column.name):
        is_small = key.count() <= MOST_VISITS * distinct
        return Role.PERSON if is_small or rows.within(key) is Likeness.STRONG else Role.PLACE
    if (numbers := whole_numbers(column)) is not None:
        return of_numbers(numbers, rows.within(key))
    if column.dtype != pl.String:
        return of_numbers(column.drop_nulls().to_numpy(), rows.within(key))
    is_long = key.str.contains(r"^\d{16,}$").all()  # whole numbers too, but held as text
    if is_mostly_numeric(column) and not is_long:
        return None
    return of_text(key, rows.within(key), has_row_id)

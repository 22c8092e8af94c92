"""Which rows are about one person, so that no person is both learned from and tested."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from flows.ingest import cells
from flows.ingest.table import Table
from flows.prepared.identifiers import NAMED_LIKE_AN_ID, Role, is_row_id, repeats, role_of, stem_of
from flows.prepared.kinds import MAX_CATEGORIES, is_mostly_numeric
from flows.prepared.likeness import Likeness, Rows
from flows.prepared.questions import Question, id_option
from flows.prepared.source import TableSource, given_units

MOST_BLANK = 0.1  # of an ID


@dataclass
class Persons:
    rows: Rows
    row_ids: pl.Series
    identifiers: list[str]  # the columns that are no predictors, since they name something
    keys: list[pl.Series] = field(default_factory=list)  # rows that share one are one person
    questions: list[Question] = field(default_factory=list)


def comparable(table: Table, names: list[str], outcome: pl.Series) -> Rows:
    columns = [table.rows[name] for name in names]
    columns = [
        cells.parsed(c, table.mark) if c.dtype == pl.String and is_mostly_numeric(c) else c
        for c in columns
    ]
    return Rows(pl.DataFrame([*columns, outcome]))


def has_few_blanks(key: pl.Series) -> bool:
    return 0 < key.null_count() <= MOST_BLANK * len(key)


def crosses(key: pl.Series, units: pl.Series) -> bool:
    pairs = pl.DataFrame({"key": key, "unit": units}).drop_nulls().unique()
    return repeats(pairs["key"])


def damage_to(key: pl.Series) -> str | None:
    """Why an ID cannot tell people apart."""
    if repeats(key) and key.str.contains(r"^\d[.,]\d+E\+\d+$").any():
        return "A spreadsheet has rounded these IDs, as in 2.02E+11. Export them again as text."
    if key.count() > MAX_CATEGORIES and key.null_count() > MOST_BLANK * len(key):
        return (
            f"{key.null_count():,} rows have no ID. Fill them in, also where a blank means the "
            "same as above."
        )
    return None


def find(
    table: Table,
    source: TableSource,
    names: list[str],
    outcome: pl.Series,
    predictors: Collection[str],
    unused: Collection[str],
) -> Persons:
    """Looks through the columns `names`, of which the user has declared some to be `predictors`.

    Those that are `unused` are never asked about, but can still show a person.
    """
    keys = {name: table.key(name) for name in names if name not in predictors or name == source.id}
    distinct = [
        name
        for name in sorted(keys, key=lambda name: name != source.id)
        if (
            not repeats(keys[name])
            if name == source.id
            else is_row_id(keys[name], table.rows[name])
        )
    ]
    identifiers = [name for name in distinct if name not in unused or name == source.id]
    whole = [keys[name] for name in identifiers if not keys[name].has_nulls()]
    numbered = pl.int_range(1, len(outcome) + 1, eager=True).cast(pl.String)
    rows = comparable(table, [name for name in names if name not in {*distinct, *unused}], outcome)
    found = Persons(rows, whole[0] if whole else numbered, identifiers)
    found.keys += [s for name in distinct if (s := stem_of(keys[name], rows)) is not None]
    units, unclear = given_units(table, source)[1], []
    for name, key in ((name, key) for name, key in keys.items() if name not in distinct):
        is_named = name == source.id
        role = Role.PERSON if is_named else role_of(key, table.rows[name], rows, bool(whole))
        is_open = name not in unused and not source.id
        if role is Role.PERSON:
            # What the user has said of the design gives way only to rows that are alike.
            needed = Likeness.SOME if crosses(key, units) else Likeness.NONE
            needed = Likeness.STRONG if source.id or name == source.psu else needed
            if is_named or not needed or rows.within(key) >= needed:
                found.keys.append(key)
            elif is_open:
                doubt = "Its values repeat across strata or PSUs. If each is one person, add"
                found.questions.append(Question(name, f"{doubt} {id_option(name)}", can_drop=True))
        if role in (Role.PERSON, Role.PLACE) and (is_named or name not in unused):
            found.identifiers.append(name)
        elif role is Role.UNCLEAR and is_open:
            unclear.append(name)
    for name in unclear if not found.keys else ():
        doubt = f"It could identify people. If it does, add {id_option(name)}"
        is_number = table.rows[name].dtype != pl.String
        found.questions.append(Question(name, doubt, can_drop=True, can_keep=is_number))
    named = [name for name in keys if name == source.id or NAMED_LIKE_AN_ID.search(name)]
    for name in dict.fromkeys([*named, *(key.name for key in found.keys if key.name in keys)]):
        if (name not in unused or name == source.id) and (damage := damage_to(keys[name])):
            found.questions.append(Question(name, damage, can_drop=name != source.id))
    return found


def groups(persons: Persons, has_psus: bool) -> np.ndarray:
    """A number for each row, shared by all that a key or an exact copy links."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = np.arange(len(persons.row_ids))
    targets = [persons.rows.copies]
    for key in persons.keys:
        folded = key.str.to_lowercase().str.replace_all(r"^0+|\s", "")  # p01 is P01, and 007 is 7
        first = pl.DataFrame({"key": folded, "row": rows}).select(pl.first("row").over("key"))
        target, is_blank = first.to_series().to_numpy().copy(), key.is_null().to_numpy()
        target[is_blank] = rows[is_blank]
        if has_few_blanks(key) and not has_psus:  # it may be anyone's, so take the likeliest
            _, nearest = persons.rows.neighbours(rows[is_blank], rows[~is_blank], 1)
            target[is_blank] = nearest[:, 0]
        targets.append(target)
    ends = np.tile(rows, len(targets)), np.concatenate(targets)
    links = coo_array((np.ones(len(ends[0])), ends), shape=(len(rows), len(rows)))
    return connected_components(links, directed=False)[1]

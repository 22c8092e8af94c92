"""A prepared table's strata, PSUs and weights, with each person inside one PSU."""

import polars as pl

from flows.ingest import yearly
from flows.ingest.cells import numbers
from flows.ingest.table import Table
from flows.prepared.persons import Persons, groups, has_few_blanks
from flows.prepared.source import TableSource, given_units


def design_of(
    table: Table, source: TableSource, persons: Persons
) -> tuple[pl.DataFrame, list[str]]:
    """The checked design, and notes on how repeated people were kept together."""
    stratum, unit = given_units(table, source)
    own = (
        pl.select(pl.coalesce(*persons.keys, "row " + persons.row_ids)).to_series()
        if persons.keys
        else persons.row_ids
    )
    weight = numbers(table.rows[source.weight], table.name, table.mark) if source.weight else 1.0
    rows = pl.DataFrame({"source_id": persons.row_ids, "stratum": stratum}).with_columns(
        psu=unit if source.psu else stratum + "/" + own, weight=weight
    )
    names = {key: getattr(source, key) or key for key in ("stratum", "psu", "weight")}
    yearly.checked(rows, names, table.name)

    person = pl.lit(pl.Series(groups(persons, has_psus=bool(source.psu))))
    design = rows.with_columns(
        pl.col("stratum", "psu").sort_by("psu", nulls_last=True).first().over(person)
    )
    notes = [
        f"Rows that share a {key.name} are one person, and stay on one side of the split."
        + (
            f" The {key.null_count():,} without one go with the most similar row."
            if has_few_blanks(key) and not source.psu
            else ""
        )
        for key in persons.keys
    ]
    if copies := (persons.rows.copies != range(len(rows))).sum():
        notes.append(
            f"{copies:,} rows repeat another exactly. Each stays on its side of the split."
        )
    if moved := (design["psu" if source.psu else "stratum"] != unit).sum():
        notes.append(f"{moved:,} rows are counted in the first stratum and PSU of their person.")
    if not (source.weight or source.stratum or source.psu):
        notes.append("No design was given, so each person is a cluster and none is duplicated.")
    return design, notes

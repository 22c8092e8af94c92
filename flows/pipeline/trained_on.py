"""The people whom the newest run's models were trained or tested on, from the warehouse."""

import polars as pl

from flows.warehouse import tables
from flows.warehouse.database import Connection, identifier
from ml.errors import InputError
from ml.people import People

DESIGN = """
    select participant_id, outcome, pooled_weight as weight, copies, coalesce(fold, 0) as fold,
        0 as psu
    from cohort.people where split = ? order by participant_id
"""


def people_of(connection: Connection, side: str) -> People:
    variables = tables.read(connection, "from cohort.dictionary where not is_outcome")
    values = tables.read(
        connection,
        f"select {', '.join(map(identifier, variables['variable']))} from cohort.participants "
        "where split = ? order by participant_id",
        side,
    )
    categorical = variables.filter(pl.col("kind") == "categorical")["variable"].to_list()
    return People.from_frames(tables.read(connection, DESIGN, side), values, categorical)


def training_people(connection: Connection, run_id: str) -> People:
    people = people_of(connection, "train")
    query = "select people from results.flow where run_id = ? and step = 'train'"
    if tables.read(connection, query, run_id).item() > len(people):  # as 0.2.0 could leave it
        raise InputError(f"The cohort is no longer that of run {run_id}. Run the study again.")
    return people

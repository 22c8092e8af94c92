"""`knhanes sql`."""

import csv
import json
import math
import sys
from argparse import Namespace
from decimal import Decimal
from pathlib import Path

from flows.text import inert
from flows.warehouse.database import Connection, DatabaseError, reading
from flows.workspace import Workspace
from ml.errors import InputError

SHOWN_ROWS = 200


def warehouse_of(arguments: Namespace) -> Path:
    """A bare name is the warehouse of that name. Only a file or --set needs the study read."""
    workspace, name = Workspace.at(arguments.workspace), arguments.study
    if arguments.set or (Path(name).suffix and not workspace.warehouse(name).exists()):
        from flows.study.loading import parse_overrides, parse_study

        name = parse_study(name, parse_overrides(arguments.set)).name
    return workspace.warehouse(name)


def for_json(cell: object) -> object:
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return float(cell) if isinstance(cell, Decimal) else cell


def is_synthetic(connection: Connection) -> bool:
    return connection.execute("from cohort.years where is_synthetic").fetchall() != []


def print_result(connection: Connection, query: str, style: str) -> None:
    if style == "table":
        if (table := connection.sql(query)) is not None:
            table.show(max_rows=SHOWN_ROWS, max_width=None if sys.stdout.isatty() else 10_000)
        return
    columns = [column[0] for column in connection.execute(query).description or ()]
    if style == "json":
        rows = [
            dict(zip(columns, map(for_json, row), strict=True)) for row in connection.fetchall()
        ]
        print(json.dumps(rows, default=str, ensure_ascii=False))
        return
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(inert, columns))
    while batch := connection.fetchmany(10_000):
        writer.writerows(map(inert, row) for row in batch)


def sql(arguments: Namespace) -> None:
    try:
        with reading(warehouse_of(arguments)) as connection:
            if is_synthetic(connection):
                print("Synthetic data: no figure describes real people.", file=sys.stderr)
            print_result(connection, arguments.query, arguments.format)
    except DatabaseError as error:
        raise InputError(str(error)) from error

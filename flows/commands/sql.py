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


def warning_about(connection: Connection) -> str | None:
    query = """select (select bool_or(is_synthetic) from cohort.years),
        (select bool_or(is_synthetic) from results.runs)"""
    ((is_synthetic, has_synthetic_runs),) = connection.execute(query).fetchall()
    if is_synthetic:
        return "Synthetic data: no figure describes real people."
    if has_synthetic_runs:
        return "Synthetic data: results has runs that describe no real people. See results.runs."
    is_kept = "from duckdb_tables() where table_name = 'external_validations'"  # not by 0.2.0
    synthetic = "from results.external_validations where is_synthetic"
    if all(connection.execute(query).fetchall() for query in (is_kept, synthetic)):
        return "Synthetic data: some validations are not of real people. See external_validations."
    return None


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
    warehouse = warehouse_of(arguments)
    state = Workspace(warehouse.parent).state(warehouse.stem)
    if state.get("run_id") and not state["key"]:  # as `build` could leave it up to 0.2.0
        print(
            "cohort was built after the last run, and may hold other people than results and "
            "report. `knhanes run` brings them together.",
            file=sys.stderr,
        )
    try:
        with reading(warehouse) as connection:
            if warning := warning_about(connection):
                print(warning, file=sys.stderr)
            print_result(connection, arguments.query, arguments.format)
    except DatabaseError as error:
        raise InputError(str(error)) from error

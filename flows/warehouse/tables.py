"""Creating and filling the tables that Python writes."""

import polars as pl

from flows.project import source_tables
from flows.warehouse.database import Connection, identifier, literal

# The run of that ID or, for none, the newest.
RUN = "from results.runs where run_id = coalesce(?, run_id) order by run_number desc limit 1"


def describe(connection: Connection, table: str, descriptions: dict[str, str]) -> None:
    for column, text in descriptions.items():
        connection.execute(f"comment on column {table}.{identifier(column)} is {literal(text)}")


def create_schema(connection: Connection, schema: str) -> None:
    """Brings a dbt source's tables up to date, with their descriptions.

    That is also the migration from every earlier workspace format, which lacks only columns.
    """
    connection.begin()  # or each of some hundred statements would wait for the disk
    connection.execute(f"create schema if not exists {schema}")
    query = (
        "select table_name, list(column_name) from duckdb_columns() where schema_name = ? and "
        "database_name = current_database() group by table_name"
    )
    existing = dict(connection.execute(query, [schema]).fetchall())
    for table in source_tables(schema):
        name, known = identifier(schema, table["name"]), existing.get(table["name"], [])
        new = [column for column in table["columns"] if column["name"] not in known]
        typed = [f"{identifier(column['name'])} {column['data_type']}" for column in new]
        if known:
            for column in typed:
                connection.execute(f"alter table {name} add column {column}")
        else:
            connection.execute(f"create table {name} ({', '.join(typed)})")
            connection.execute(f"comment on table {name} is {literal(table['description'])}")
        describe(connection, name, {column["name"]: column["description"] for column in new})
    connection.commit()


def append(connection: Connection, table: str, rows: pl.DataFrame) -> None:
    if not rows.is_empty():
        connection.register("new_rows", rows.to_arrow())
        connection.execute(f"insert into {table} by name select * from new_rows")
        connection.unregister("new_rows")


def read(connection: Connection, query: str, *parameters: object) -> pl.DataFrame:
    return connection.sql(query, params=list(parameters)).pl()

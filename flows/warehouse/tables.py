"""Creating and filling the tables that Python writes."""

import polars as pl

from flows.project import source_tables
from flows.warehouse.database import Connection, identifier, literal


def describe(connection: Connection, table: str, descriptions: dict[str, str]) -> None:
    for column, text in descriptions.items():
        connection.execute(f"comment on column {table}.{identifier(column)} is {literal(text)}")


def create_schema(connection: Connection, schema: str) -> None:
    """Creates those tables of a dbt source that do not exist yet, with their descriptions."""
    connection.execute(f"create schema if not exists {schema}")
    query = (
        "select table_name from duckdb_tables() where schema_name = ? and database_name = "
        "current_database()"
    )
    existing = {name for (name,) in connection.execute(query, [schema]).fetchall()}
    for table in (table for table in source_tables(schema) if table["name"] not in existing):
        name = identifier(schema, table["name"])
        columns = ", ".join(f"{identifier(c['name'])} {c['data_type']}" for c in table["columns"])
        connection.execute(f"create table {name} ({columns})")
        connection.execute(f"comment on table {name} is {literal(table['description'])}")
        describe(connection, name, {c["name"]: c["description"] for c in table["columns"]})


def append(connection: Connection, table: str, rows: pl.DataFrame) -> None:
    if not rows.is_empty():
        connection.register("new_rows", rows.to_arrow())
        connection.execute(f"insert into {table} by name select * from new_rows")
        connection.unregister("new_rows")


def read(connection: Connection, query: str, *parameters: object) -> pl.DataFrame:
    return connection.sql(query, params=list(parameters)).pl()

"""Keeping what analysts make in the warehouse.

Each run publishes a new copy of the file. An analyst who connected earlier goes on writing to
the old copy. So each copy has a baseline, the analyst's objects as they were when it was
replaced, and whatever differs from that later is merged three ways into the next copy.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from flows.project import own_relations
from flows.warehouse.database import Connection, DatabaseError, identifier, literal

Inventory = dict[str, str]  # "table schema.name" and the like, to a hash of the object

OBJECTS = """
    select 'table', schema_name, table_name, sql from duckdb_tables() where database_name = $db
    union all select 'view', schema_name, view_name, sql from duckdb_views()
        where database_name = $db and not internal
    union all select 'index', schema_name, index_name, sql from duckdb_indexes()
        where database_name = $db
    union all select 'sequence', schema_name, sequence_name, '' from duckdb_sequences()
        where database_name = $db
    union all select 'type', schema_name, type_name, labels::varchar from duckdb_types()
        where database_name = $db and not internal
    union all select 'macro', schema_name, function_name,
        string_agg(macro_definition order by macro_definition)
        from duckdb_functions() where database_name = $db and not internal group by all
"""


@dataclass(frozen=True)
class Merged:
    inventory: Inventory  # of the old copy, now
    carried: list[str]
    left_behind: list[str]


def objects(connection: Connection, database: str) -> list[tuple[str, str, str, str]]:
    found = connection.execute(OBJECTS, {"db": database}).fetchall()
    return [row for row in found if (row[1], row[2]) not in own_relations()]


def inventory(connection: Connection, database: str) -> Inventory:
    found = {}
    for kind, schema, name, definition in objects(connection, database):
        content = None
        if kind == "table":
            table = identifier(database, schema, name)
            query = (
                f"select count(*), sum(md5_number_lower(whole_row::varchar)) from {table} whole_row"
            )
            content = connection.execute(query).fetchone()
        found[f"{kind} {schema}.{name}"] = hashlib.sha256(
            f"{definition}{content}".encode()
        ).hexdigest()
    return found


def recreate(connection: Connection, kind: str, schema: str, name: str, definition: str) -> bool:
    target = identifier(schema, name)
    connection.begin()
    try:
        connection.execute(f"create schema if not exists {identifier(schema)}")
        connection.execute(f"drop {kind} if exists {target}")
        connection.execute(definition)
        if kind == "table":
            connection.execute(f"insert into {target} from {identifier('old copy', schema, name)}")
    except DatabaseError:
        connection.rollback()  # it depends on something else, so it stays where it is
        return False
    connection.commit()
    return True


def merge(connection: Connection, database: str, old_copy: Path, baseline: Inventory) -> Merged:
    """Brings over tables and views that changed in the old copy and not in this one."""
    try:
        connection.execute(f'attach {literal(old_copy)} as "old copy"')
    except DatabaseError as error:
        if "replaying WAL" not in str(error):
            raise
        return Merged({}, [], ["a write-ahead log that does not fit its file"])
    theirs, ours = inventory(connection, "old copy"), inventory(connection, database)
    carried: list[str] = []
    left_behind: list[str] = []
    for kind, schema, name, definition in objects(connection, "old copy"):
        key = f"{kind} {schema}.{name}"
        if theirs[key] in (baseline.get(key), ours.get(key)):
            continue
        can_move = kind in ("table", "view") and ours.get(key) == baseline.get(key)
        moved = can_move and recreate(connection, kind, schema, name, definition)
        (carried if moved else left_behind).append(key)
    connection.execute('detach "old copy"')
    return Merged(theirs, carried, left_behind)

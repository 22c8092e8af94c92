"""The one module that opens DuckDB."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import duckdb

from flows.warehouse.copies import snapshot
from ml.errors import InputError

Connection = duckdb.DuckDBPyConnection
DatabaseError = duckdb.Error
SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.0.0",  # so that 1.x clients can open the file
}


def connect(path: Path | None = None, read_only: bool = False) -> Connection:
    connection = duckdb.connect(str(path or ":memory:"), read_only=read_only, config=SETTINGS)
    connection.execute("set enable_progress_bar = false")
    return connection


@cache
def parser() -> Connection:
    """For parsing alone. It gives trees in today's form, and can reach no file."""
    return duckdb.connect(config={"enable_external_access": False})


def has_schema(connection: Connection, name: str) -> bool:
    """A file that a client made, on finding no warehouse, has none of ours."""
    query = "from duckdb_tables() where schema_name = ?"
    return bool(connection.execute(query, [name]).fetchall())


def identifier(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


@contextmanager
def private_copy(warehouse: Path, parent: Path | None = None) -> Iterator[Path]:
    """A throwaway copy. Reading that, unlike the warehouse, can lock nobody out."""
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=parent))
    try:
        yield snapshot(warehouse, folder)
    finally:
        shutil.rmtree(folder)


@contextmanager
def reading(warehouse: Path) -> Iterator[Connection]:
    """Opens the warehouse read-only, or a copy of it while an analyst holds it for writing."""
    if not warehouse.exists():
        others = ", ".join(sorted(path.stem for path in warehouse.parent.glob("*.duckdb")))
        hint = f"Choose --study from: {others}." if others else "Start with `knhanes run`."
        raise InputError(f"There is no warehouse {warehouse}. {hint}")
    try:
        connection = connect(warehouse, read_only=True)
    except duckdb.IOException as error:
        if "lock" not in str(error):
            raise
        with private_copy(warehouse) as copy, connect(copy) as connection:
            connection.execute("begin transaction read only")
            yield connection
    else:
        with connection:
            yield connection

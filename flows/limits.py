"""How much input is accepted. Each limit is far above real use, and is checked before reading."""

from ml.errors import InputError

FILE_BYTES = 2 * 2**30  # also for what a zip or an Excel file unpacks to
COLUMNS = 5_000
CELLS = 200_000_000
MODEL_BYTES = 2**28
STUDY_BYTES = 2**18
STUDY_DEPTH = 12
FORMULA_CHARACTERS = 4_000


def require(amount: int, limit: int, name: str, what: str) -> None:
    if amount > limit:
        raise InputError(f"{name} has {amount:,} {what}. The limit is {limit:,}.")


def require_shape(rows: int, columns: int, name: str) -> None:
    require(columns, COLUMNS, name, "columns")
    require(rows * columns, CELLS, name, "cells")

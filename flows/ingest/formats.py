"""Opening a file with the one reader of its format."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import polars as pl
from pyreadstat import PyreadstatError, ReadstatError
from python_calamine import CalamineError

from flows import limits
from flows.ingest.delimited import read_delimited
from flows.ingest.statistical import READERS, read_statistical
from flows.ingest.table import CutShortError, Table, plain_name
from flows.ingest.workbooks import read_workbook
from ml.errors import InputError

WORKBOOKS = {".xlsx", ".xlsm", ".xls"}
DELIMITED = {".csv", ".tsv", ".txt"}
SUFFIXES = {*READERS, *WORKBOOKS, *DELIMITED, ".parquet"}
REFUSALS = (
    ReadstatError,
    PyreadstatError,
    CalamineError,
    pl.exceptions.ComputeError,
    gzip.BadGzipFile,
    UnicodeDecodeError,
)
ENDS_EARLY = ("Unable to read from file", "Unable to seek", "expected number of rows")


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_parquet(data: bytes, name: str) -> Table:
    if data.startswith(b"PAR1") and not data.endswith(b"PAR1"):
        raise CutShortError(name, "it has no footer")
    scan = pl.scan_parquet(io.BytesIO(data))
    limits.require_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), name)
    return Table(name, scan.collect())


def with_plain_types(table: Table) -> Table:
    """Dates and the like become text, and so do whole numbers that a float could not hold."""
    kept, notes = [], list(table.notes)
    for column in table.rows:
        kind = column.dtype
        if kind.is_nested() or kind in (pl.Duration, pl.Object):
            notes.append(f"{column.name} is left out: it holds {kind}, not numbers or text.")
        elif kind == pl.Float32:  # so that 999.9 does not become 999.90002
            as_shown, exact = column.cast(pl.String).cast(pl.Float64), column.cast(pl.Float64)
            kept.append(exact.zip_with(exact.abs() > 2**24, as_shown))
        else:
            is_number = kind.is_numeric() or kind == pl.Boolean
            is_exact = is_number and (
                kind.is_float() or not (column.cast(pl.Float64).abs() >= 2**53).any()
            )
            kept.append(column.cast(pl.Float64 if is_exact else pl.String))
    return replace(table, rows=pl.DataFrame(kept), notes=notes)


def read_table(
    path: Path,
    keep_missing_codes: bool = True,
    sheet: str | None = None,
    expected: Collection[str] = (),
) -> Table:
    """Reads a file of any supported format, gzipped or not.

    SPSS can declare codes such as 8 to be missing. KNHANES needs them back, because they carry
    the skip logic. In a prepared table they mean what they say. `expected` names columns by which
    to know the header, and a workbook's sheet of data.
    """
    name, suffix = path.name, suffix_of(path)
    expected = {plain_name(column).lower() for column in expected}
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if suffix not in SUFFIXES:
        raise InputError(f"{name} is not of a known type ({', '.join(sorted(SUFFIXES))}).")
    if sheet and suffix not in WORKBOOKS:
        raise InputError(f"--sheet is for Excel workbooks, and {name} is none.")
    limits.require(path.stat().st_size, limits.FILE_BYTES, name, "bytes")
    try:
        with gzip.open(path) if name.lower().endswith(".gz") else path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        limits.require(len(data), limits.FILE_BYTES, name, "bytes or more when unpacked")
        if suffix in READERS:
            table = read_statistical(data, name, suffix, keep_missing_codes)
        elif suffix in WORKBOOKS:
            table = read_workbook(data, name, sheet, expected)
        elif suffix in DELIMITED:
            table = read_delimited(data, name, expected)
        else:
            table = read_parquet(data, name)
        return with_plain_types(table).tidied()
    except (EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise CutShortError(name, error) from error
    except OverflowError as error:
        raise InputError(f"{name} has a date out of range. Remove that column's format.") from error
    except REFUSALS as error:
        if any(sign in str(error) for sign in ENDS_EARLY):
            raise CutShortError(name, error) from error
        message = f"{name} cannot be read as a {suffix} file: {error}."
        raise InputError(f"{message} Is it whole, and of the type that its name says?") from error

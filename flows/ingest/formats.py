"""One reader for each file format. All return the same kind of table."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from flows import limits
from flows.ingest import cells, grids
from ml.errors import InputError

STATISTICAL = {".sas7bdat", ".sav", ".zsav", ".dta"}
EXCEL = {".xlsx", ".xlsm", ".xls"}
DELIMITED = {".csv", ".tsv", ".txt"}
SUFFIXES = STATISTICAL | EXCEL | DELIMITED | {".parquet"}


class CutShortError(InputError):
    """The file cannot be read to its end, as when it is still being copied."""

    def __init__(self, name: str, reason: object) -> None:
        detail = str(reason).strip().splitlines()[0][:120] if str(reason).strip() else "no data"
        super().__init__(f"{name} is truncated or damaged ({detail}). Copy or download it again.")


@dataclass(frozen=True)
class Table:
    """Every column is Float64 or String."""

    name: str
    rows: pl.DataFrame
    labels: dict[str, str] = field(default_factory=dict)

    def find(self, column: str) -> str | None:
        return next((c for c in self.rows.columns if c.lower() == column.lower()), None)


def read_statistical(path: Path, keep_missing_codes: bool) -> tuple[pl.DataFrame, dict[str, str]]:
    from polars_readstat import ScanReadstat, scan_readstat

    about = ScanReadstat(str(path)).metadata
    columns = about.get("columns") or about["variables"]
    limits.require_shape(about["row_count"], len(columns), path.name)
    declared = [
        column["name"]
        for column in columns
        if keep_missing_codes and (column.get("missing_doubles") or column.get("missing_strings"))
    ]
    restore = {"columns": declared, "mode": "merged_string", "use_value_labels": False}
    rows = scan_readstat(
        str(path), preserve_order=True, informative_nulls=restore if declared else None
    ).collect()
    # The SAS reader returns what there is of a truncated file without complaint.
    if rows.height < about["row_count"]:
        raise EOFError(f"{rows.height:,} of {about['row_count']:,} rows")
    return rows, {column["name"]: column["label"] for column in columns if column.get("label")}


def read_parquet(path: Path) -> pl.DataFrame:
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    limits.require_shape(about.num_rows, about.num_columns, path.name)
    rows = pl.read_parquet(path, glob=False)
    return rows.select(column for column in rows if not column.dtype.is_nested())


def check_workbook(path: Path) -> None:
    """A workbook is a zip, and its reader allocates the whole rectangle that a sheet spans."""
    with zipfile.ZipFile(path) as workbook:
        members = workbook.infolist()
        unpacked = sum(member.file_size for member in members)
        limits.require(unpacked, limits.FILE_BYTES, path.name, "bytes when unpacked")
        for member in members:
            with workbook.open(member) as part:
                span = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if span:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(span[1])))
                limits.require_shape(int(span[2]), width, path.name)


def read_table(path: Path, keep_missing_codes: bool = True) -> Table:
    """Reads a file of any supported format.

    SPSS can declare codes such as 8 to be missing. KNHANES needs them back, because they carry
    the skip logic. In a prepared table they mean what they say.
    """
    suffix, labels = path.suffix.lower(), dict[str, str]()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if suffix not in SUFFIXES:
        raise InputError(f"{path.name} is not of a known type ({', '.join(sorted(SUFFIXES))}).")
    limits.require(path.stat().st_size, limits.FILE_BYTES, path.name, "bytes")
    try:
        if suffix in STATISTICAL:
            rows, labels = read_statistical(path, keep_missing_codes)
        elif suffix in EXCEL:
            if suffix != ".xls":
                check_workbook(path)
            rows = grids.read_excel(path)
        elif suffix in DELIMITED:
            rows = grids.read_delimited(path)
        else:
            rows = read_parquet(path)
    except (InputError, PermissionError):
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        # Five libraries, each with its own family of errors for a damaged file.
        raise CutShortError(path.name, error) from error
    rows = cells.tidy(rows)
    if rows.is_empty():
        raise InputError(f"{path.name} has no rows.")
    return Table(path.name, rows, labels)

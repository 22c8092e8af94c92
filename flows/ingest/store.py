"""The workspace's Parquet files: one a year, made again only when their source changes."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl
from pyarrow import ArrowInvalid, parquet

from flows.ingest import discovery, yearly
from flows.ingest.formats import read_table
from flows.project import seed, versions
from flows.text import year_ranges
from flows.workspace import Workspace, read_json, replacing, write_json
from ml.errors import InputError

log = logging.getLogger("knhanes")
PREPARED = 0  # the "survey year" of a prepared table


@dataclass(frozen=True)
class YearFile:
    survey_year: int
    file_name: str
    digest: str
    people: int
    is_synthetic: bool


def parquet_path(workspace: Workspace, year: int) -> Path:
    return workspace.parquet / f"{year}.parquet"


def fingerprint(path: Path) -> list[int | str]:
    # The change time cannot be set by a copying program, unlike the modification time.
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, versions()["code"]]


def stored_digest(workspace: Workspace, year: int) -> str | None:
    try:
        return parquet.read_metadata(parquet_path(workspace, year)).metadata[b"digest"].decode()
    except (FileNotFoundError, KeyError, ArrowInvalid):
        return None


def column_labels(workspace: Workspace, year: int) -> dict[str, str]:
    """A year's columns, with their labels where the file had any."""
    about = parquet.read_metadata(parquet_path(workspace, year))
    labels = json.loads(about.metadata[b"labels"])
    return {name: labels.get(name, "") for name in about.schema.names}


def remembered(workspace: Workspace, path: Path) -> list[YearFile] | None:
    """The years of a file that has not changed since it was read, if their Parquet is in place."""
    entry = read_json(workspace.parquet / "sources.json").get(str(path))
    if not entry or entry["fingerprint"] != fingerprint(path):
        return None
    years = [YearFile(**year) for year in entry["years"]]
    return (
        years if all(stored_digest(workspace, y.survey_year) == y.digest for y in years) else None
    )


def claim(found: dict[int, YearFile], year: YearFile) -> None:
    other = found.setdefault(year.survey_year, year)
    if other.digest != year.digest:
        raise InputError(
            f"{other.file_name} and {year.file_name} are different files for {year.survey_year}. "
            "Keep one, and move the other out of the folder."
        )


def convert(workspace: Workspace, path: Path, found: dict[int, YearFile]) -> None:
    entry, years = {"fingerprint": fingerprint(path)}, []
    for file in discovery.unpacked(path, workspace.scratch):
        log.info("Reading %s", file.name)
        table = read_table(file)
        name = file.name if file == path else f"{path.name}/{file.name}"
        labels = json.dumps({column.lower(): label for column, label in table.labels.items()})
        for year, rows in yearly.split_years(table):
            mark = rows.get_column(yearly.SYNTHETIC_MARK, default=pl.Series())
            years.append(YearFile(year, name, yearly.digest_of(rows), len(rows), mark.count() > 0))
            claim(found, years[-1])
            if stored_digest(workspace, year) != years[-1].digest:
                with replacing(parquet_path(workspace, year)) as scratch:
                    rows.write_parquet(
                        scratch,
                        compression="snappy",
                        statistics=False,
                        metadata={"digest": years[-1].digest, "labels": labels},
                    )
    index = workspace.parquet / "sources.json"
    write_json(index, read_json(index) | {str(path): entry | {"years": list(map(asdict, years))}})


def ingest(workspace: Workspace, data: Path, years: list[int]) -> list[YearFile]:
    """The survey years under `data`, limited to `years` if any are given."""
    found: dict[int, YearFile] = {}
    for path in discovery.find_files(data):
        if (known := remembered(workspace, path)) is None:
            convert(workspace, path, found)
        for year in known or []:
            claim(found, year)
    for path in workspace.parquet.glob("[0-9]*.parquet"):
        if path.stem.isdigit() and int(path.stem) not in found:
            path.unlink()  # or a query on the folder would mix it with these years
    chosen = [found[year] for year in sorted(found) if not years or year in years]
    if not chosen:
        raise InputError(
            f"The study is for {year_ranges(years)}, and {data} holds {year_ranges(found)}."
        )
    return chosen


def size_notes(files: list[YearFile]) -> list[str]:
    published = {int(row["survey_year"]): int(row["people"]) for row in seed("survey_years")}
    return [
        f"{file.file_name} has {file.people:,} people for {file.survey_year}. "
        f"KDCA's full file has {published[file.survey_year]:,}."
        for file in files
        if not file.is_synthetic and published.get(file.survey_year, file.people) != file.people
    ]


def read_columns(workspace: Workspace, year: int, wanted: set[str]) -> pl.DataFrame:
    present = [column for column in column_labels(workspace, year) if column in wanted]
    return pl.read_parquet(parquet_path(workspace, year), columns=present, glob=False)

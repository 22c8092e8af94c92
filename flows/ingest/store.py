"""The workspace's Parquet files: one a year, made again only when their source changes."""

import json
import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import polars as pl
from pyarrow import ArrowInvalid, parquet

from flows.files import flush, not_ours, read_json, write_json
from flows.ingest import discovery, yearly
from flows.ingest.formats import read_table
from flows.project import seed, versions
from flows.text import year_ranges
from flows.workspace import Workspace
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


def digests(files: Iterable[YearFile]) -> dict[str, str]:
    return {str(file.survey_year): file.digest for file in files}


def fingerprint(path: Path) -> list[int]:
    # The change time cannot be set by a copying program, unlike the modification time.
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def stored(workspace: Workspace) -> dict[int, str]:
    """The digest of each year in the folder. A file without one is the user's own."""
    found = {}
    for path in workspace.parquet.glob("20[0-9][0-9].parquet"):
        with suppress(ArrowInvalid, OSError):
            about = parquet.read_metadata(path).metadata or {}
            if {b"digest", b"labels"} <= about.keys():
                found[int(path.stem)] = about[b"digest"].decode()
    return dict(sorted(found.items()))


def column_labels(workspace: Workspace, year: int) -> dict[str, str]:
    """A year's columns, with their labels where the file had any."""
    about = parquet.read_metadata(parquet_path(workspace, year))
    labels = json.loads(about.metadata[b"labels"])
    return {name: labels.get(name, "") for name in about.schema.names}


def decimal_mark(workspace: Workspace, year: int) -> str:
    """That of the year's file, for the columns that are still text."""
    return parquet.read_metadata(parquet_path(workspace, year)).metadata[b"mark"].decode()


def last_read(workspace: Workspace, path: Path) -> list[YearFile] | None:
    """The years of a file that has not been touched since it was read."""
    entry = read_json(workspace.sources).get(str(path))
    if not entry or entry["fingerprint"][:3] != fingerprint(path):
        return None
    return [YearFile(**year) for year in entry["years"]]


def claim(found: dict[int, YearFile], year: YearFile) -> None:
    other = found.setdefault(year.survey_year, year)
    if other.digest != year.digest:
        raise InputError(
            f"{other.file_name} and {year.file_name} are different files for {year.survey_year}. "
            "Keep one, and move the other out of the folder."
        )


def convert(path: Path, scratch: Path, found: dict[int, YearFile]) -> list[YearFile]:
    """Writes each year of a file into `scratch`."""
    years = []
    for file in discovery.unpacked(path, scratch):
        log.info("Reading %s", file.name)
        table = read_table(file, expected=["kstrata"])
        name = file.name if file == path else f"{path.name}/{file.name}"
        labels = json.dumps({column.lower(): label for column, label in table.labels.items()})
        for year, rows in yearly.split_years(table):
            mark = rows.get_column(yearly.SYNTHETIC_MARK, default=pl.Series())
            years.append(YearFile(year, name, yearly.digest_of(rows), len(rows), mark.count() > 0))
            claim(found, years[-1])
            rows.write_parquet(
                scratch / f"{year}.parquet",
                compression="snappy",
                statistics=False,
                metadata={"digest": years[-1].digest, "labels": labels, "mark": table.mark},
            )
    return years


def require_no_real_years(workspace: Workspace) -> None:
    mark = yearly.SYNTHETIC_MARK
    if real := [
        y for y in stored(workspace) if read_columns(workspace, y, {mark}).drop_nulls().is_empty()
    ]:
        raise InputError(
            f"{workspace.root} holds real data of {year_ranges(real)}, which synthetic data would "
            "replace. Give the synthetic data another --workspace."
        )


def require_mounted(data: Path, index: dict[str, Any], gone: set[str]) -> None:
    """Where a share is not mounted, there is an empty folder. `gone` are the vanished digests."""
    for path in (Path(p) for p in index if gone & {year["digest"] for year in index[p]["years"]}):
        folder = next(parent for parent in path.parents if parent.exists())
        if folder.is_relative_to(data) and not any(folder.iterdir()):
            raise InputError(
                f"{folder} held {path.name} and is now empty. If it is a share or a disk, mount "
                "it. If the year is gone for good, delete the folder or the link too."
            )


def ingest(workspace: Workspace, data: Path) -> list[YearFile]:
    """The survey years under `data`. The stored years change only if all of them can be read."""
    found: dict[int, YearFile] = {}
    index, held, code = read_json(workspace.sources), stored(workspace), versions()["code"]
    workspace.scratch.mkdir(parents=True, exist_ok=True)
    for path in discovery.find_files(data):
        known, now = last_read(workspace, path), [*fingerprint(path), code]
        is_stored = known and all(held.get(year.survey_year) == year.digest for year in known)
        if known and is_stored and index[str(path)]["fingerprint"] == now:
            for year in known:
                claim(found, year)
        else:
            years = convert(path, workspace.scratch, found)
            index[str(path)] = {"fingerprint": now, "years": list(map(asdict, years))}
    require_mounted(data, index, {held[year] for year in held.keys() - found})
    if synthetic := [year for year, file in found.items() if file.is_synthetic]:
        if real := found.keys() - synthetic:
            raise InputError(
                f"{data} has real data of {year_ranges(real)} and synthetic data of "
                f"{year_ranges(synthetic)}. Move the synthetic files out of it."
            )
        require_no_real_years(workspace)
    for path in (parquet_path(workspace, year) for year in found.keys() - held):
        if os.path.lexists(path):
            raise not_ours(path)

    workspace.parquet.mkdir(exist_ok=True)
    for gone in held.keys() - found:
        parquet_path(workspace, gone).unlink()  # or a query on the folder would mix it with these
    for made in workspace.scratch.glob("*.parquet"):
        made.chmod(0o600)
        flush(made)
        made.replace(workspace.parquet / made.name)
    if index != read_json(workspace.sources):
        write_json(workspace.sources, index)
    return [found[year] for year in sorted(found)]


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

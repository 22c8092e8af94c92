"""The workspace's Parquet files: one a year, made again only when their source changes."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from pyarrow import ArrowInvalid, parquet

from flows.code import code_of
from flows.files import fingerprint, flush, not_ours, read_json, write_json
from flows.ingest import discovery, sides, yearly
from flows.ingest.formats import read_table
from flows.ingest.sides import SideFile
from flows.surveys import DEFAULT, Survey
from flows.text import first_few, year_ranges
from flows.workspace import SOURCES, Workspace
from ml.errors import InputError
from ml.parallel import Runner, serial

log = logging.getLogger("knhanes")
PREPARED = 0  # the "survey year" of a prepared table
CONVERTED = "file_"  # begins the name of a scratch folder
WORTH_WORKERS = 30 * 10**6  # bytes to read


@dataclass(frozen=True)
class YearFile:
    survey_year: int
    file_name: str
    digest: str
    people: int
    is_synthetic: bool
    sides: tuple[SideFile, ...] = ()


File = YearFile | SideFile


@dataclass(frozen=True)
class Store:
    """Where one survey's files are kept."""

    survey: Survey
    folder: Path
    scratch: Path

    @classmethod
    def of(cls, workspace: Workspace, survey: Survey) -> Store:
        own = "" if survey.survey == DEFAULT else survey.survey
        return cls(survey, workspace.parquet / own, workspace.scratch)

    @property
    def sources(self) -> Path:
        """Which file each year's Parquet was made from."""
        return self.folder / SOURCES

    def path(self, year: int) -> Path:
        return self.folder / f"{year}.parquet"


def with_sides(files: Iterable[File]) -> list[YearFile]:
    """Each year's main file with its side files, under a digest that covers those that can join."""
    files, years = list(files), dict[int, YearFile]()
    for main in (file for file in files if isinstance(file, YearFile)):
        own = [
            f
            for f in files
            if isinstance(f, SideFile) and f.survey_year in (main.survey_year, None)
        ]
        digest = main.digest
        if joined := sorted({side.digest for side in own if side.digest}):
            digest = hashlib.sha256(" ".join([digest, *joined]).encode()).hexdigest()[:24]
        years.setdefault(main.survey_year, replace(main, digest=digest, sides=tuple(own)))
    return [years[year] for year in sorted(years)]


def digests(files: Iterable[YearFile]) -> dict[str, str]:
    return {str(file.survey_year): file.digest for file in files}


def stored(store: Store) -> dict[int, str]:
    """The digest of each year in the folder. A file without one is the user's own."""
    found = {}
    for path in store.folder.glob("20[0-9][0-9].parquet"):
        with suppress(ArrowInvalid, OSError):
            kept = parquet.read_metadata(path).metadata or {}
            if {b"digest", b"labels"} <= kept.keys():
                found[int(path.stem)] = kept[b"digest"].decode()
    return dict(sorted(found.items()))


def stored_sides(store: Store) -> list[Path]:
    return sorted((store.folder / sides.FOLDER).glob(sides.STORED))


def column_labels(path: Path) -> dict[str, str]:
    """A stored file's columns, with their labels where the file had any."""
    kept = parquet.read_metadata(path)
    labels = json.loads(kept.metadata[b"labels"])
    return {name: labels.get(name, "") for name in kept.schema.names}


def about(path: Path, key: str) -> str:
    """A stored file's `mark`, for the columns that are still text, or a side file's `name`."""
    return parquet.read_metadata(path).metadata[key.encode()].decode()


def last_read(store: Store, path: Path) -> list[File] | None:
    """The years of a file that has not been touched since it was read."""
    entry = read_json(store.sources).get(str(path))
    if not entry or entry["fingerprint"][:3] != fingerprint(path):
        return None
    years = [YearFile(**year) for year in entry["years"]]
    return [*years, *(SideFile(**side) for side in entry.get("sides", []))]


def is_stored(store: Store, file: File, held: dict[int, str]) -> bool:
    if isinstance(file, YearFile):
        return held.get(file.survey_year) == file.digest
    return bool(file.fault) or file.path(store.folder).exists()


def claim(found: dict[int, YearFile], year: YearFile) -> None:
    other = found.setdefault(year.survey_year, year)
    if other.digest != year.digest:
        raise InputError(
            f"{other.file_name} and {year.file_name} are different files for {year.survey_year}. "
            "Keep one, and move the other out of the folder."
        )


def converted(store: Store, path: Path, scratch: Path, is_alone: bool) -> Iterator[File]:
    """A file that is given alone is a main file by any name."""
    survey = store.survey
    for file in discovery.unpacked(path, survey, scratch):
        name = file.name if file == path else f"{path.name}/{file.name}"
        if discovery.is_side_file(file, survey) and not (is_alone and file == path):
            yield from sides.convert(survey, file, name, scratch)
            continue
        table = read_table(file, expected=[survey.stratum_column])
        about = {"labels": json.dumps(yearly.labels_of(table)), "mark": table.mark}
        for year, rows in yearly.split_years(survey, table):
            mark = rows.get_column(yearly.SYNTHETIC_MARK, default=pl.Series())
            main = YearFile(year, name, yearly.digest_of(rows), len(rows), mark.count() > 0)
            rows.write_parquet(
                scratch / f"{year}.parquet",
                compression="snappy",
                statistics=False,
                metadata={"digest": main.digest} | about,
            )
            yield main


def convert(shared: tuple[Store, Path], item: tuple[int, Path]) -> list[File] | InputError:
    """Writes each year of a file into a scratch folder of its own."""
    (store, data), (number, path) = shared, item
    (scratch := store.scratch / f"{CONVERTED}{number}").mkdir(exist_ok=True)
    try:
        return list(converted(store, path, scratch, is_alone=path == data))
    except InputError as error:
        if path == data or discovery.holds_main_file(path, store.survey):
            return error  # not raised, so that the first faulty file is the one reported
        return [sides.unreadable(store.survey, path.name, error)]  # a zip of side files


def require_no_real_years(store: Store) -> None:
    mark = yearly.SYNTHETIC_MARK
    if real := [
        y for y in stored(store) if read_columns(store.path(y), {mark}).drop_nulls().is_empty()
    ]:
        raise InputError(
            f"{store.folder} holds real data of {year_ranges(real)}, which synthetic data would "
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


def read_all(
    store: Store, data: Path, index: dict[str, Any], held: dict[int, str], run: Runner
) -> tuple[dict[int, YearFile], list[SideFile]]:
    """Converts what has changed into the scratch folder, and brings `index` up to date."""
    stamps, read = {}, dict[Path, list[File] | InputError]()
    for path in discovery.find_files(data, store.survey):
        stamps[path] = [*fingerprint(path), code_of(__name__)]
        if discovery.is_side_file(path, store.survey):  # alone, it is read as a main file
            stamps[path].append(path == data)
        last = last_read(store, path)
        is_whole = last and all(is_stored(store, file, held) for file in last)
        if last and is_whole and index[str(path)]["fingerprint"] == stamps[path]:
            read[path] = last
    if changed := [path for path in stamps if path not in read]:
        log.info("Reading %s", first_few(path.name for path in changed))
        is_long = len(changed) > 1 and sum(p.stat().st_size for p in changed) > WORTH_WORKERS
        done = (run if is_long else serial)("files", convert, (store, data), [*enumerate(changed)])
        read |= zip(changed, done, strict=True)
    found: dict[int, YearFile] = {}
    side_files = []
    for path, now in stamps.items():
        if isinstance(files := read[path], InputError):
            raise files
        years = [file for file in files if isinstance(file, YearFile)]
        own_sides = [file for file in files if isinstance(file, SideFile)]
        for year in years:
            claim(found, year)
        side_files += own_sides
        index[str(path)] = {
            "fingerprint": now,
            "years": [{k: v for k, v in vars(year).items() if k != "sides"} for year in years],
            "sides": list(map(asdict, own_sides)),
        }
    return found, side_files


def ingest(store: Store, data: Path, run: Runner = serial) -> list[YearFile]:
    """The survey years under `data`. The stored years change only if all of them can be read."""
    index, held = read_json(store.sources), stored(store)
    store.scratch.mkdir(parents=True, exist_ok=True)
    found, side_files = read_all(store, data, index, held, run)
    if not found:
        raise InputError(f"{data.name} holds no file named like {store.survey.example}.")
    require_mounted(data, index, {held[year] for year in held.keys() - found})
    if synthetic := [year for year, file in found.items() if file.is_synthetic]:
        if real := found.keys() - synthetic:
            raise InputError(
                f"{data} has real data of {year_ranges(real)} and synthetic data of "
                f"{year_ranges(synthetic)}. Move the synthetic files out of it."
            )
        require_no_real_years(store)
    for path in (store.path(year) for year in found.keys() - held):
        if os.path.lexists(path):
            raise not_ours(path)

    store.folder.mkdir(parents=True, exist_ok=True)
    for gone in held.keys() - found:
        store.path(gone).unlink()  # or a query on the folder would mix it with these
    for unused in set(stored_sides(store)) - {s.path(store.folder) for s in side_files}:
        unused.unlink()
    for pattern in ("*.parquet", f"{sides.FOLDER}/*.parquet"):
        for made in sorted(store.scratch.glob(f"{CONVERTED}*/{pattern}")):
            made.chmod(0o600)
            flush(made)
            target = store.folder.joinpath(*made.relative_to(store.scratch).parts[1:])
            target.parent.mkdir(exist_ok=True)
            made.replace(target)
    if index != read_json(store.sources):
        write_json(store.sources, index)
    return with_sides([*found.values(), *side_files])


def size_notes(survey: Survey, files: list[YearFile]) -> list[str]:
    published = {year: int(row["people"]) for year, row in survey.years.items()}
    return [
        f"{file.file_name} has {file.people:,} people for {survey.span([file.survey_year])}. "
        f"{survey.agency}'s full file has {published[file.survey_year]:,}."
        for file in files
        if not file.is_synthetic and published.get(file.survey_year, file.people) != file.people
    ]


def read_columns(path: Path, wanted: set[str]) -> pl.DataFrame:
    present = [column for column in column_labels(path) if column in wanted]
    return pl.read_parquet(path, columns=present, glob=False)

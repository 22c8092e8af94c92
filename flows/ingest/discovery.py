"""Finding a survey's files in a folder, loose or zipped."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from flows import limits
from flows.ingest.formats import SUFFIXES, suffix_of
from flows.ingest.table import CutShortError
from flows.surveys import Survey, surveys
from flows.workspace import Workspace
from ml.errors import InputError

WORKSPACE_FOLDERS = ("synthetic", "versions", "reports", "attempts", "kept")


def is_named(path: Path, pattern: str) -> bool:
    return bool(re.match(pattern, path.name, re.IGNORECASE)) and suffix_of(path) in SUFFIXES


def is_side_file(path: Path, survey: Survey) -> bool:
    return is_named(path, survey.survey_file) and not is_named(path, survey.main_file)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def holds(path: Path, survey: Survey, pattern: str) -> bool:
    if not is_zip(path):
        return is_named(path, pattern)
    if re.match(survey.main_file, path.name, re.IGNORECASE):
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return any(is_named(Path(name), pattern) for name in archive.namelist())
    except zipfile.BadZipFile:
        return True  # it may hold a year, which must not count as removed


def holds_main_file(path: Path, survey: Survey) -> bool:
    return holds(path, survey, survey.main_file)


def files_below(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follows links. Leaves out hidden entries and a workspace's own, such as the demo's files."""
    visited.add(folder.resolve())
    is_workspace = Workspace(folder).marker.exists()
    for path in sorted(folder.iterdir(), key=lambda path: (path.is_dir(), path)):
        if path.name.startswith(".") or (is_workspace and path.name in WORKSPACE_FOLDERS):
            continue
        if (
            path.is_symlink()
            and not path.exists()
            and not (is_workspace and ".duckdb" in path.name)
        ):
            raise InputError(
                f"{path} links to {path.readlink()}, which cannot be reached. If that is on a "
                "share or a disk, mount it. If it is gone for good, delete the link."
            )
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in visited:
            yield from files_below(path, visited)


def files_at(data: Path) -> list[Path]:
    if not data.exists():
        raise InputError(f"There is no folder {data}.")
    return list(files_below(data, set())) if data.is_dir() else [data]


def surveys_in(data: Path) -> list[Survey]:
    files = files_at(data)
    return [s for s in surveys().values() if any(holds_main_file(path, s) for path in files)]


def notes_on_unknown_files(data: Path, survey: Survey) -> list[str]:
    files = files_at(data) if survey.unknown_file else []
    names = ", ".join(path.name for path in files if is_named(path, survey.unknown_file))
    covered = f"the codebook covers {survey.acronym} {survey.span(survey.years)}"
    return [f"Not used: {names}, as {covered}."] if names else []


def find_files(data: Path, survey: Survey) -> list[Path]:
    """The survey's files and their zips, in and below a folder. A single file may have any name."""
    if data.is_file():
        return [data]
    found = [path for path in files_at(data) if holds(path, survey, survey.survey_file)]
    if any(holds_main_file(path, survey) for path in found):
        return found
    advice = notes_on_unknown_files(data, survey) or [
        f"It has {other.acronym} files, which need a study of that survey, such as one with "
        f"`survey: {other.survey}`. `knhanes run --help` lists the bundled ones."
        for other in surveys_in(data)
    ]
    usual = f"They are named like {survey.example}. For a file with another name, give its path."
    raise InputError(f"{data} has no {survey.acronym} files. {' '.join(advice) or usual}")


def unpacked(path: Path, survey: Survey, scratch: Path) -> Iterator[Path]:
    """The file itself, or each survey file of a zip, which is deleted again after its turn."""
    if not is_zip(path):
        yield path
        return
    limits.require(path.stat().st_size, limits.FILE_BYTES, path.name, "bytes")
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                m for m in archive.infolist() if is_named(Path(m.filename), survey.survey_file)
            ]
            if not members:
                raise InputError(f"{path.name} holds no file named like {survey.example}.")
            for member in members:
                limits.require(
                    member.file_size, limits.FILE_BYTES, path.name, "bytes when unpacked"
                )
                # Only the last part of the name is used, so it cannot lead anywhere else.
                target = scratch / Path(member.filename).name
                scratch.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("wb") as file:
                    shutil.copyfileobj(source, file)
                yield target
                target.unlink()
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise CutShortError(path.name, error) from error
    except (RuntimeError, NotImplementedError) as error:
        raise InputError(f"{path.name} cannot be unpacked ({error}). Unzip it first.") from error

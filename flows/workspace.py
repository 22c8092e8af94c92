"""The layout of a workspace, what in it is ours, its format version and its lock.

The folder may be one that the user already works in. So a study claims its own paths once, if
nothing is there, and people's rows go only into folders and files that other accounts cannot read.
"""

import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flows.files import not_ours, private, read_json, require_free, write_json
from ml.errors import InputError

FORMAT = 2
SOURCES = "sources.json"
log = logging.getLogger("knhanes")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, path: str | Path) -> Workspace:
        workspace = cls(Path(path).expanduser().resolve())
        if "?" in str(workspace.root):
            raise InputError(
                f"DuckDB cannot write under a path with a ?, as {workspace.root} has. "
                "Choose another folder with --workspace."
            )
        if workspace.marker.exists():
            try:
                found = int(read_json(workspace.marker)["format"])
            except (ValueError, LookupError, TypeError) as error:
                raise not_ours(workspace.marker) from error
            if found > FORMAT:
                raise InputError(
                    f"{workspace.root} has workspace format {found}, and this version of "
                    f"knhanes-cvd reads up to {FORMAT}. Upgrade knhanes-cvd. Nothing was changed."
                )
        return workspace

    @property
    def marker(self) -> Path:
        return self.root / "workspace.json"

    @property
    def parquet(self) -> Path:
        return self.root / "parquet"

    @property
    def scratch(self) -> Path:
        return self.root / ".scratch"

    def warehouse(self, study: str) -> Path:
        return self.root / f"{study}.duckdb"

    def versions(self, study: str) -> Path:
        return self.root / "versions" / study

    def numbered(self, study: str) -> list[Path]:
        """The folders of the warehouse's copies, oldest first."""
        folders = (path for path in self.versions(study).glob("*") if path.name.isdecimal())
        return sorted(folders, key=lambda folder: int(folder.name))

    def state(self, study: str) -> dict[str, Any]:
        """What the newest copy was made from. Reading it takes no lock on the warehouse."""
        states = (read_json(folder / "state.json") for folder in reversed(self.numbered(study)))
        return next(filter(None, states), {})

    def cache(self, study: str) -> Path:
        return self.root / ".cache" / study

    def attempts(self, study: str) -> Path:
        return self.root / "attempts" / study

    def report(self, study: str) -> Path:
        return self.root / "reports" / study

    def synthetic(self, study: str) -> Path:
        return self.root / "synthetic" / study

    def prefect(self, study: str) -> Path:
        return self.root / ".prefect" / study

    def folders(self, study: str) -> list[Path]:
        """Those that every run writes to."""
        return [self.versions(study), self.cache(study), self.attempts(study), self.report(study)]

    def close(self, study: str) -> None:
        for folder in (*self.folders(study), self.synthetic(study), self.prefect(study)):
            if folder.exists():
                folder.chmod(0o700)

    def studies(self) -> list[str]:
        """Those that have claimed their paths. Call it under the lock."""
        if not self.marker.exists():
            require_free([self.scratch, self.parquet / SOURCES])
            return []
        if (listed := read_json(self.marker).get("studies")) is not None:
            return listed
        # Up to 0.2.0 there was no list, and only a newly made root kept other accounts out.
        signs = (
            "versions/*/*/state.json",
            "attempts/*/2*-*-*.json",
            ".cache/*/cohort",
            ".prefect/*/lock",
            "synthetic/*/made.json",
        )
        paths = (path for sign in signs for path in self.root.glob(sign))
        found = sorted({path.relative_to(self.root).parts[1] for path in paths})
        for study in found:
            self.close(study)
            for kept in self.root.glob(f"kept/*/{study}.duckdb"):
                kept.parent.chmod(0o700)
        for entry in read_json(self.parquet / SOURCES).values():
            for year in entry["years"]:
                if (path := self.parquet / f"{year['survey_year']}.parquet").exists():
                    path.chmod(0o600)
        return found

    def claim(self, study: str | None) -> None:
        studies = self.studies()
        if study and study not in studies:
            require_free([self.synthetic(study), *self.folders(study)])
            require_free(self.root / f"{study}.duckdb{end}" for end in ("", ".wal"))
            if not (self.prefect(study) / "lock").exists():  # 0.2.0 served without a marker
                require_free([self.prefect(study)])
            self.close(study)
            studies.append(study)
        if read_json(self.marker) != (content := {"format": FORMAT, "studies": studies}):
            write_json(self.marker, content)

    def prepare(self, study: str) -> None:
        """Claims a study's paths, and waits for no run if that has been done."""
        if study not in read_json(self.marker).get("studies", []):
            with self.locked(study):
                pass

    def clear_scratch(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    def is_in_use(self) -> bool:
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.root / ".lock", blocking=False):
                return False
        except Timeout:
            return True

    @contextmanager
    def locked(self, study: str | None = None) -> Iterator[None]:
        """One writer at a time. The system frees the lock when its holder dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(private(self.root) / ".lock")
        with ExitStack() as held:
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                log.info("Another run is using %s. Waiting for it to end.", self.root)
                held.enter_context(lock.acquire())
            self.claim(study)
            held.callback(self.clear_scratch)
            self.clear_scratch()
            for folder in (self.scratch, *(self.folders(study) if study else ())):
                private(folder)
            yield

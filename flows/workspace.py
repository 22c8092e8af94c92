"""The layout of a workspace, its format version and its lock."""

import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ml.errors import InputError

FORMAT = 1
log = logging.getLogger("knhanes")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.part")
    try:
        yield scratch
        flush(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_json(path: Path, content: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1), encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, path: str | Path) -> "Workspace":
        workspace = cls(Path(path).expanduser().resolve())
        found = read_json(workspace.marker).get("format", FORMAT)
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

    def cache(self, study: str) -> Path:
        return self.root / ".cache" / study

    def attempts(self, study: str) -> Path:
        return self.root / "attempts" / study

    def report(self, study: str) -> Path:
        return self.root / "reports" / study

    def create(self) -> None:
        # It holds health data, so other accounts are kept out.
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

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
    def locked(self) -> Iterator[None]:
        """One writer at a time. The system frees the lock when its holder dies."""
        from filelock import FileLock, Timeout

        self.create()
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.info("Another run is using %s. Waiting for it to end.", self.root)
            lock.acquire()
        try:
            if not self.marker.exists():
                write_json(self.marker, {"format": FORMAT})
            self.clear_scratch()
            yield
        finally:
            self.clear_scratch()
            lock.release()

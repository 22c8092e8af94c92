"""Copying a DuckDB file that another process may have open, without taking its lock."""

import fcntl
import shutil
import time
from pathlib import Path

from ml.errors import InputError


def is_open(database: Path, for_writing: bool = False) -> bool:
    """Whether another process has the file open. DuckDB holds a POSIX lock for as long."""
    with database.open("r+b") as file:
        try:
            fcntl.lockf(file, (fcntl.LOCK_SH if for_writing else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except OSError:
            return True
    return False


def logs_of(database: Path) -> list[Path]:
    """The write-ahead logs, which hold rows that are committed but not yet in the file."""
    return [
        path for path in database.parent.iterdir() if path.name.startswith(f"{database.name}.wal")
    ]


def state_of(database: Path) -> list[list[int]]:
    return [
        [path.stat().st_size, path.stat().st_mtime_ns] for path in [database, *logs_of(database)]
    ]


def snapshot(database: Path, folder: Path) -> Path:
    """Copies the file and its logs into a folder, as they were at one moment."""
    source = database.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / source.name
    for _ in range(100):
        before = source.stat().st_mtime_ns
        for stale in logs_of(target):
            stale.unlink()
        try:
            shutil.copyfile(source, target)
            # DuckDB 1.x keeps its log beside the link that it opened.
            for log in logs_of(source) or filter(Path.exists, logs_of(database)):
                shutil.copyfile(log, folder / log.name)
        except FileNotFoundError:
            continue  # a checkpoint has just removed the log
        if source.stat().st_mtime_ns == before:
            return target
        time.sleep(0.2)
    raise InputError(f"{database} is being rewritten without pause, so it cannot be copied.")

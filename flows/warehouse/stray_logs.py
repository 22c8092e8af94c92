"""Keeping the write-ahead log of a DuckDB 1.x client with the copy that it belongs to.

DuckDB 2 writes its log beside the file. 1.x writes it beside the link, so once the link has moved,
the next 1.x client would replay it against a newer copy. Nothing shows which version a writer
has. So while anyone writes to an old copy, a link to nowhere holds the log's place: 1.x clients
can read, and their writes fail and change nothing. Run as a program, this module lifts that bar
when the last such writer leaves.
"""

import fcntl
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

from flows.warehouse import copies
from ml.errors import InputError

NOWHERE = "a client is writing to an older copy/reconnect it"


def log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def writers(versions: list[Path]) -> list[Path]:
    return [v for v in versions if v.exists() and copies.is_open(v, for_writing=True)]


def collect(link: Path, versions: list[Path]) -> None:
    """Moves a log from beside the link to its copy, and lifts a bar that has outlived its cause."""
    stray = log_of(link)
    if stray.is_symlink():
        if not writers([version for version in versions if version != link.resolve()]):
            stray.unlink(missing_ok=True)
    elif versions and stray.exists():
        likely = writers(versions) or [v for v in versions if v == link.resolve()] or versions
        if not (free := [version for version in likely if not copies.logs_of(version)]):
            raise InputError(f"{stray} belongs to no copy of the warehouse. Move it elsewhere.")
        stray.rename(log_of(free[-1]))


@contextmanager
def barred(link: Path, old: list[Path]) -> Iterator[None]:
    """Encloses moving the link away from the `old` copies."""
    collect(link, old)
    bar(link)
    try:
        yield
    finally:
        if busy := writers(old):
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, link, *busy],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        else:
            collect(link, old)


def bar(link: Path) -> None:
    with suppress(FileExistsError):
        log_of(link).symlink_to(NOWHERE)


def wait_for_writers(versions: list[Path]) -> None:
    for version in versions:
        with suppress(FileNotFoundError), version.open("rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH)


def keep_barred(link: Path, busy: list[Path]) -> None:
    with ThreadPoolExecutor(1) as pool:
        leaving = pool.submit(wait_for_writers, busy)
        while not wait([leaving], timeout=0.05).done:
            bar(link)  # up to 1.1, a checkpoint deletes whatever is there
    collect(link, list(busy[0].parents[1].glob(f"*/{link.name}")))


if __name__ == "__main__":
    keep_barred(Path(sys.argv[1]), [Path(path) for path in sys.argv[2:]])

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


def headers(database: Path) -> bytes:
    """Every checkpoint rewrites one of these two blocks."""
    with database.open("rb") as file:
        return file.read(3 * 4096)[4096:]


def drop_if_applied(database: Path) -> None:
    """A client cannot find its moved log to delete it, and replaying it would repeat its rows."""
    record = database.with_name("headers")
    if record.exists() and record.read_bytes() != headers(database):
        log_of(database).unlink(missing_ok=True)
        record.unlink()


def require_one_log(link: Path, owner: Path) -> None:
    if log_of(link).exists() and copies.logs_of(owner):
        raise InputError(
            f"Clients of DuckDB 1 and 2 have each left a log for {link}, and only one can count. "
            f"Move {log_of(link)} elsewhere. It alone has the last writes of the DuckDB 1 client."
        )


def collect(link: Path, old: list[Path]) -> None:
    """Moves the log beside the link to its copy, if that is one of the `old`.

    Also lifts a bar that has outlived its cause.
    """
    stray, busy = log_of(link), writers(old)
    for version in (version for version in old if version not in busy):
        drop_if_applied(version)
    if stray.is_symlink():
        if not busy:
            stray.unlink(missing_ok=True)
    elif stray.exists() and (owners := busy or [v for v in old if v == link.resolve()]):
        drop_if_applied(owner := owners[-1])
        require_one_log(link, owner)
        owner.with_name("headers").write_bytes(headers(owner))
        stray.rename(log_of(owner))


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
            if not log_of(link).is_symlink():  # up to 1.1, a checkpoint deletes whatever is there
                collect(link, busy)
                bar(link)
    versions = busy[0].parents[1].glob(f"*/{link.name}")
    collect(link, [version for version in versions if version != link.resolve()])


if __name__ == "__main__":
    keep_barred(Path(sys.argv[1]), [Path(path) for path in sys.argv[2:]])

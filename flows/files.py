"""Writing files whole, privately, and never over the user's own."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flows.text import inert
from ml.errors import InputError

if TYPE_CHECKING:
    import polars as pl


@contextmanager
def replacing(path: Path, is_private: bool = False) -> Iterator[Path]:
    """A scratch path that takes the place of `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.part")
    try:
        if is_private:
            scratch.unlink(missing_ok=True)
            scratch.touch(0o600)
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


def write_csv(rows: pl.DataFrame, path: Path) -> None:
    """Its text stays text in a spreadsheet."""
    import polars as pl

    texts = [pl.Series(c.name, map(inert, c), pl.String) for c in rows if c.dtype == pl.String]
    # Excel reads UTF-8 as such only after a byte-order mark.
    is_ascii = all(map(str.isascii, rows.columns)) and not any(
        column.str.contains(r"[^\x00-\x7f]").any() for column in texts
    )
    rows.with_columns(texts).write_csv(path, include_bom=not is_ascii)


def read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def private(folder: Path) -> Path:
    """Makes a folder for its owner alone. One that exists keeps the access that it was given."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way: knhanes-cvd needs that name, and did not make what is there. "
        "Move it, or choose another folder with --workspace. Nothing was changed."
    )


def require_free(paths: Iterable[Path]) -> None:
    for path in paths:
        if any(path.iterdir()) if path.is_dir() else os.path.lexists(path):
            raise not_ours(path)


def fingerprint(path: Path) -> list[int]:
    # The change time cannot be set by a copying program, unlike the modification time.
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]

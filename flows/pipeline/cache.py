"""Finished stages, kept under a hash of their data, settings and code."""

import hashlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path

import numpy as np
import polars as pl

from flows.files import flush
from flows.project import versions

Tables = dict[str, pl.DataFrame]
KEPT_PER_STAGE = 2


def key_of(*inputs: object, with_code: bool = True) -> str:
    digest = hashlib.sha256(repr(versions() if with_code else None).encode())

    def add(value: object) -> None:
        if isinstance(value, np.ndarray):
            digest.update(
                repr(value.tolist()).encode() if value.dtype == object else value.tobytes()
            )
        elif isinstance(value, pl.DataFrame):
            for column in value:
                add(column.name)
                is_number = column.dtype.is_numeric()
                add(column.to_numpy() if is_number else repr(column.to_list()))
        elif is_dataclass(value):
            add(vars(value))
        elif isinstance(value, dict | list | tuple):
            for item in value.items() if isinstance(value, dict) else value:
                add(item)
        else:
            digest.update(repr(value).encode())
        digest.update(b"\0")

    add(inputs)
    return digest.hexdigest()[:20]


@dataclass(frozen=True)
class Cache:
    root: Path

    def entry(self, stage: str, key: str) -> Path:
        return self.root / stage.replace(" ", "_") / key

    def has(self, stage: str, key: str) -> bool:
        return (self.entry(stage, key) / "done").exists()

    def folder(self, stage: str, key: str, fill: Callable[[Path], None]) -> Path:
        """The stage's finished folder. `fill` makes its files unless an earlier run did."""
        entry = self.entry(stage, key)
        done, draft = entry / "done", entry / "draft"
        if not done.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            try:
                fill(draft)
                for path in draft.iterdir():
                    flush(path)
                draft.rename(done)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(entry / "units", ignore_errors=True)
        os.utime(entry)
        finished = [path.parent for path in entry.parent.glob("*/done")]
        for stale in sorted(finished, key=lambda path: path.stat().st_mtime_ns)[:-KEPT_PER_STAGE]:
            (stale / "done").rename(stale / "stale")  # so that half of it is never taken for all
            shutil.rmtree(stale)
        return done

    def tables(self, stage: str, key: str, compute: Callable[[Path], Tables]) -> Tables:
        """`compute` is given a folder for units of work that should outlast an interruption."""

        def fill(folder: Path) -> None:
            for name, rows in compute(folder.with_name("units")).items():
                rows.write_parquet(folder / f"{name}.parquet")

        paths = sorted(self.folder(stage, key, fill).glob("*.parquet"))
        return {path.stem: pl.read_parquet(path.read_bytes()) for path in paths}

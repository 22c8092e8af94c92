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
from ml.records import Tables

KEPT_PER_STAGE = 2


def key_of(*inputs: object) -> str:
    """A hash of their content."""
    digest = hashlib.sha256()

    def add(value: object) -> None:
        if isinstance(value, bytes):
            digest.update(value)
        elif isinstance(value, np.ndarray):
            add((value.shape, value.dtype))
            add(repr(value.tolist()) if value.dtype == object else value.tobytes())
        elif isinstance(value, pl.DataFrame):
            add(value.to_dict())
        elif isinstance(value, pl.Series):
            add(value.to_list() if value.dtype == pl.Binary else value.to_numpy())
        elif is_dataclass(value):
            add(vars(value))
        elif hasattr(value, "get_params"):  # an estimator, whose repr is cut short
            add((type(value).__name__, value.get_params(deep=False)))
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

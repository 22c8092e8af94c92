"""Writing synthetic years in KDCA's formats."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from flows.files import replacing
from flows.ingest.formats import read_table
from flows.ingest.yearly import SYNTHETIC_MARK
from flows.synthetic.coding import raw_coded
from flows.synthetic.people import draw_people
from ml.errors import InputError

log = logging.getLogger("knhanes")
WIDTH = 800
NAMES = {"sas": "hn{}_all.sas7bdat", "sav": "HN{}_ALL.sav", "csv": "hn{}_all.csv"}
LABELS = {"age": "만나이", "sex": "성별", "wt_itvex": "건강설문-검진조사 가중치"}


def draw_year(year: int, scale: float, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The people's true values, and their raw rows. A year does not depend on the others."""
    rng = np.random.default_rng([seed, year])
    people = draw_people(year, scale, rng)
    return people, raw_coded(people, year, rng)


def padded(rows: pl.DataFrame, width: int, seed: int) -> pl.DataFrame:
    """Adds unused questions, up to the width of a real file."""
    codes = np.array([0, 1, 2, 8, 8, 8, 9, np.nan])
    shape = (max(width - rows.width, 0), rows.height)
    filler = codes[np.random.default_rng(seed).integers(len(codes), size=shape)]
    return rows.hstack(
        [pl.Series(f"ZZ_{i:03d}", c, nan_to_null=True) for i, c in enumerate(filler)]
    )


def write_rows(rows: pl.DataFrame, path: Path) -> None:
    import pyreadstat

    with replacing(path) as scratch:
        if path.suffix == ".csv":
            rows.write_csv(scratch)
        else:
            write = pyreadstat.write_sav if path.suffix == ".sav" else pyreadstat.write_sas7bdat
            write(rows.to_pandas(), scratch, file_label="SYNTHETIC", column_labels=dict(LABELS))


def require_synthetic(paths: Sequence[Path]) -> None:
    """Only these may be overwritten."""
    for path in paths:
        if path.exists() and not read_table(path).find(SYNTHETIC_MARK):
            raise InputError(f"{path} holds real data. Move it, or choose another folder.")


def write_years(
    out: Path,
    years: Sequence[int],
    scale: float = 1,
    file_format: str = "sas",
    seed: int = 1,
    width: int = WIDTH,
) -> list[Path]:
    if not 0 < scale <= 20 or min(years) < 2007:
        raise InputError("Synthetic files need a scale above 0 and up to 20, and years from 2007.")
    paths = [out / NAMES[file_format].format(str(year)[2:]) for year in years]
    require_synthetic(paths)
    for year, path in zip(years, paths, strict=True):
        _, rows = draw_year(year, scale, seed)
        write_rows(padded(rows, round(width * min(scale, 1)), year), path)
        log.info("Wrote %s: %s synthetic people", path.name, f"{rows.height:,}")
    return paths

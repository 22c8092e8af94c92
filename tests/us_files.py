"""Small synthetic NHANES cycles, as the transport files that CDC publishes. No real person."""

import numpy as np
import polars as pl
import pyreadstat
from scipy.special import expit

CYCLES = "EFGHIJ"
# A healthy man of 50 who neither smokes nor drinks, in the codes of 2007-2016.
HEALTHY = {
    "DEMO": {"RIDAGEYR": 50, "RIAGENDR": 1, "DMDMARTL": 1, "DMDEDUC2": 3, "RIDRETH1": 3}
    | {"INDFMPIR": 2, "RIDEXPRG": None},
    "MCQ": dict.fromkeys(["MCQ160B", "MCQ160D", "MCQ160E", "MCQ160F"], 2),
    "BMX": {"BMXWT": 75, "BMXHT": 175, "BMXBMI": 24.5, "BMXWAIST": 90},
    "BPX": {f"BPXSY{k}": 120 for k in (1, 2, 3)} | {f"BPXDI{k}": 70 for k in (1, 2, 3)}
    | {"BPXSY4": None, "BPXDI4": None, "BPXPULS": 1},
    "BPQ": {"BPQ020": 2, "BPQ040A": None, "BPQ050A": None, "BPQ060": 1, "BPQ080": 2}
    | {"BPQ090D": None, "BPQ100D": None},
    "DIQ": {"DIQ010": 2, "DIQ050": 2, "DIQ070": None},
    "SMQ": {"SMQ020": 2, "SMQ040": None, "SMD650": None},
    "ALQ": {"ALQ110": 2, "ALQ120Q": None, "ALQ120U": None, "ALQ121": None, "ALQ130": None},
    "CBC": {"LBXHGB": 15, "LBXRDW": 13},
    "HEPBD": {"LBXHBC": 2, "LBDHBG": None},
    "TCHOL": {"LBXTC": 190},
    "HDL": {"LBDHDD": 50},
    "GLU": {"LBXGLU": 95, "PHAFSTHR": 10},
    "FASTQX": {"PHAFSTHR": 10},
}  # fmt: skip
OTHER_NAMES = {"E": {"DIQ070": "DID070"}, "J": {"ALQ110": "ALQ111"}}


def people(cycle, count, changes=()):
    """Age and weight cause infarction. The first people are healthy, but for their `changes`."""
    rng, number = np.random.default_rng(ord(cycle)), np.arange(count)
    usual = {column: value for part in HEALTHY.values() for column, value in part.items()}
    age, kilograms = rng.integers(20, 81, count), rng.normal(82, 14, count).clip(45).round(1)
    centimetres = rng.normal(170, 9, count).round(1)
    is_case = rng.random(count) < expit(-2 + 0.06 * (age - 50) + 0.04 * (kilograms - 82))
    drawn = {
        "RIDAGEYR": age,
        "BMXWT": kilograms,
        "BMXHT": centimetres,
        "BMXBMI": kilograms / (centimetres / 100) ** 2,
        "MCQ160E": 2 - is_case,
        "RIAGENDR": rng.integers(1, 3, count),
        "RIDRETH1": rng.integers(1, 6, count),
        "DIQ010": rng.choice([1, 2, 2, 2], count),
        "LBXRDW": rng.normal(13, 1, count).round(1),
        "LBXTC": rng.normal(190, 30, count).round(),
        "BPXSY1": rng.normal(125, 15, count).round(),
    }
    rows = pl.DataFrame(usual | drawn).cast(pl.Float64)
    first = pl.DataFrame([usual | own for own in changes], rows.schema)
    return (
        pl.concat([first, rows])
        .head(count)
        .with_columns(
            SEQN=number + 10_000.0 * (CYCLES.index(cycle) + 1),
            SDDSRVYR=CYCLES.index(cycle) + 5.0,
            SDMVSTRA=number % 15 + 1.0,
            SDMVPSU=number % 2 + 1.0,
            WTINT2YR=rng.uniform(5000, 9000, count),
            WTMEC2YR=np.where(number < count - 10, rng.uniform(6000, 20_000, count), 0),
            WTSAF2YR=np.where(number < count // 2, 30_000.0, 0),
            knhanes_synthetic=1.0,
        )
    )


def write_xpt(rows, path):
    pyreadstat.write_xport(rows.to_pandas(), path, file_label="SYNTHETIC")


def write_cycle(folder, cycle, count=120, changes=()):
    folder.mkdir(exist_ok=True)
    rows = people(cycle, count, changes)
    design = ["SDDSRVYR", "SDMVSTRA", "SDMVPSU", "WTINT2YR", "WTMEC2YR", "knhanes_synthetic"]
    for name, columns in HEALTHY.items():
        more = {"DEMO": design, "GLU": ["WTSAF2YR"]}.get(name, [])
        part = rows.select("SEQN", *columns, *more).rename(OTHER_NAMES.get(cycle, {}), strict=False)
        write_xpt(
            part.head(count // 2 + 5) if name == "GLU" else part, folder / f"{name}_{cycle}.xpt"
        )
    return rows

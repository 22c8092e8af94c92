"""`knhanes export cohort`."""

import hashlib
import os
from pathlib import Path

import numpy as np
import polars as pl

from flows.export import dataset, script
from flows.export.dataset import Dataset
from flows.files import replacing, write_csv
from flows.ingest.formats import read_table
from flows.report.content import Content
from flows.warehouse import tables
from flows.warehouse.database import connect, has_schema, private_copy
from ml.errors import InputError
from ml.survey.exposure.question import Coding

FORMATS = (".sav", ".dta", ".csv", ".parquet")
SCRIPT, SEAL = "reproduce.R", "# Checksum of the lines above: "
# By which a file is known for an earlier export's, and may be replaced.
SIGNS = {
    "": ("pooled_weight", "is_eligible"),
    "_labels": ("value_label",),
    "_imputations": ("imputation",),
}


def require_replaceable(out: Path) -> None:
    for ending, columns in SIGNS.items():
        path = out.with_name(f"{out.stem}{ending}.csv") if ending else out
        if os.path.lexists(path) and not (
            path.is_file() and all(map(read_table(path).find, columns))
        ):
            raise InputError(
                f"{path} is not an earlier export, and would be lost. Choose another --out."
            )


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def write_script(text: str, path: Path) -> list[str]:
    """One that has been edited is kept under another name."""
    said = []
    if path.exists():
        old = path.read_text(encoding="utf-8", errors="replace")
        body, _, seal = old.rpartition(SEAL)
        if seal.strip() != checksum(body):
            kept = path.rename(path.with_stem(f"{path.stem}_edited_{checksum(old)}"))
            said.append(f"Your own {path.name} is kept as {kept.name}.")
    with replacing(path) as scratch:
        scratch.write_text(f"{text}{SEAL}{checksum(text)}\n", encoding="utf-8")
    return said


def with_exposure_groups(data: Dataset, content: Content) -> Dataset:
    done = content.steps["associations"]
    if not done["cuts"]:
        return data
    coding = Coding([], [], 0, 0, done["cuts"], done["is_by_quantile"], done["within"])
    within = content.settings["exposure"]["within"]
    sides = data.rows[data.names[within]].to_numpy() if within else None
    values = data.rows[data.names[done["variable"]]].to_numpy()
    groups = np.where(data.rows["is_eligible"].to_numpy(), coding.level_of(values, sides), np.nan)
    return dataset.with_groups(
        data, groups, dict(content.results("exposure_groups")["level", "label"].iter_rows())
    )


def weight_of(years: pl.DataFrame) -> str:
    if "weight_column" not in years.columns:
        return "not recorded by the version that built this cohort"
    return " or ".join(years["weight_column"].drop_nulls().unique().sort()) or "none"


def export_cohort(warehouse: Path, out: Path) -> str:
    if out.suffix.lower() not in FORMATS:
        raise InputError(f"--out must end in one of {', '.join(FORMATS)}.")
    if not warehouse.exists():
        raise InputError(f"There is no warehouse {warehouse}. Start with `knhanes run`.")
    require_replaceable(out)
    with private_copy(warehouse) as copy, connect(copy) as connection:
        if not has_schema(connection, "cohort"):
            raise InputError(f"{warehouse} has no cohort. Start with `knhanes run`.")
        tables.create_schema(connection, "results")  # an earlier version may have stored it
        content = (
            Content(connection) if tables.read(connection, "from results.runs").height else None
        )
        years = tables.read(connection, "from cohort.years")
        weight = weight_of(years)
        outcome = content.run["outcome_label"] if content else "1 for a case"
        data = dataset.dataset(
            connection, outcome, weight, has_split=not content or content.has_models
        )
        data = with_exposure_groups(data, content) if content and content.has_exposure else data
        figures = script.figures_of(content, data.names) if content else {}
        imputed = content.results("imputations").drop("run_id") if content else pl.DataFrame()
    written, files = dataset.write(data, out), {"cohort": out.name}
    if len(imputed):
        written.append(out.with_name(f"{out.stem}_imputations.csv"))
        files["imputations"] = written[-1].name
        with replacing(written[-1], is_private=True) as scratch:
            write_csv(script.renamed(imputed, "variable", data.names), scratch)
    title = f"Run {content.run['run_id']}. {data.title}" if content else data.title
    said = write_script(script.script(title, files, figures), out.with_name(SCRIPT))
    said += [f"{old} is called {new}." for old, new in data.names.items() if old != new]
    eligible = data.rows["is_eligible"].sum()
    return "\n".join(
        [
            f"{len(data.rows):,} people, of whom {eligible:,} are eligible. {data.title}.",
            *said,
            *map(str, [*written, out.with_name(SCRIPT)]),
        ]
    )

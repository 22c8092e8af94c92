"""From a file of people to a file of probabilities and reasons."""

import logging
from pathlib import Path

import numpy as np
import polars as pl

from flows.ingest.cells import as_text
from flows.ingest.formats import Table, read_table
from flows.ingest.prepared import is_identifier
from flows.pipeline import workers
from flows.scoring.recode import recoded
from flows.scoring.stored import Stored
from flows.text import inert
from flows.workspace import replacing
from ml.errors import InputError
from ml.explanation import stage as explanation
from ml.scorers.model import Model

log = logging.getLogger("knhanes")
OUTPUTS = (".csv", ".xlsx", ".parquet")


def names_where(is_marked: np.ndarray, variables: list[str]) -> pl.Series:
    """For each person, the marked variables as one text."""
    parts = [
        pl.when(pl.lit(pl.Series(column))).then(pl.lit(name))
        for name, column in zip(variables, is_marked.T, strict=True)
    ]
    return pl.select(
        pl.concat_str(parts, separator="; ", ignore_nulls=True).replace("", None)
    ).to_series()


def reasons(model: Model, values: np.ndarray, score: np.ndarray, count: int) -> dict[str, object]:
    """The largest SHAP values, rescaled from the score so that they add up to the probability."""
    workers.threadpool_limits(1)
    with workers.threads(workers.cores()) as pool:
        items = [("model", first) for first in range(0, len(values), explanation.CHUNK)]
        run = workers.Dispatcher("score", pool)
        shap = np.vstack(
            run("batches of people", explanation.chunk_of, ({"model": model}, values), items)
        )
    baseline = float(model.probability(np.array(model.base_value)))
    moved, gained = score - model.base_value, model.probability(score) - baseline
    shap *= (gained / np.where(moved == 0, 1, moved))[:, None]
    largest = np.argsort(-np.abs(shap), axis=1, kind="stable")[:, :count]
    sizes = np.take_along_axis(shap, largest, axis=1)
    columns: dict[str, object] = {"baseline": np.full(len(values), baseline)}
    for k in range(largest.shape[1]):
        columns[f"factor_{k + 1}"] = pl.Series(model.variables).gather(largest[:, k])
        columns[f"contribution_{k + 1}"] = sizes[:, k]
    return columns | {"other_factors": gained - sizes.sum(axis=1)}


def identifiers(table: Table, variables: list[str]) -> dict[str, pl.Series]:
    named = next(filter(None, map(table.find, ("participant_id", "id", "source_id"))), None)
    found = named or next(
        (c.name for c in table.rows if c.name not in variables and is_identifier(c)), None
    )
    return {"id": as_text(table.rows[found])} if found else {}


def scored(stored: Stored, table: Table, year: int | None, contributions: int) -> pl.DataFrame:
    model = stored.model
    values, is_implausible = recoded(table, stored, year)
    score, (lowest, highest) = model.score(values), model.training_range
    columns = {
        "row": np.arange(1, len(values) + 1),
        **identifiers(table, model.variables),
        "probability": model.probability(score),
        "is_flagged": score >= model.threshold,
        "score": score,
        **(reasons(model, values, score, contributions) if contributions > 0 else {}),
        "imputed": names_where(np.isnan(values), model.variables),
        "implausible": names_where(is_implausible, model.variables),
        "outside_training_range": names_where(
            (values < lowest) | (values > highest), model.variables
        ),
    }
    for name in np.array(model.variables)[np.isnan(values).all(axis=0)]:
        log.info("%s has no values for %s, so it is imputed for everyone.", table.name, name)
    return pl.DataFrame(columns).with_columns(
        model=pl.lit(stored.name),
        variant=pl.lit(stored.variant),
        run_id=pl.lit(stored.run_id),
        is_synthetic_model=stored.is_synthetic,
        protocol=pl.lit("paper" if stored.caveat else "default"),
    )


def write(rows: pl.DataFrame, out: Path) -> None:
    with replacing(out) as scratch:
        if out.suffix.lower() == ".parquet":
            rows.write_parquet(scratch)
        elif out.suffix.lower() == ".xlsx":
            from flows.report.office import add_sheet, workbook

            with workbook(scratch) as book:
                add_sheet(book, "Scores", [], rows.columns, rows.iter_rows())
        else:
            texts = [
                pl.Series(c.name, map(inert, c), pl.String) for c in rows if c.dtype == pl.String
            ]
            # Excel reads UTF-8 as such only after a byte-order mark.
            is_ascii = not any(column.str.contains(r"[^\x00-\x7f]").any() for column in texts)
            rows.with_columns(texts).write_csv(scratch, include_bom=not is_ascii)


def score_file(stored: Stored, path: Path, out: Path, year: int | None, contributions: int) -> str:
    if out.suffix.lower() not in OUTPUTS:
        raise InputError(f"--out must end in one of {', '.join(OUTPUTS)}.")
    if out.exists() and path.exists() and out.samefile(path):
        raise InputError("--out is the input file, which would be lost. Choose another name.")
    rows = scored(
        stored, read_table(path, keep_missing_codes=not stored.is_table), year, contributions
    )
    write(rows, out)
    lines = ["SYNTHETIC MODEL: these scores say nothing about real people."] * stored.is_synthetic
    lines += [stored.caveat] if stored.caveat else []
    lines.append(
        f"Scored {len(rows):,} people with {stored.name} ({stored.variant}) of run "
        f"{stored.run_id}: {rows['is_flagged'].sum():,} flagged, {rows['imputed'].count():,} with "
        f"imputed values, {rows['outside_training_range'].count():,} outside the training range.\n"
        f"{out}"
    )
    return "\n".join(lines)

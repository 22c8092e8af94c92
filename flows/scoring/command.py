"""From a file of people to a file of probabilities and reasons."""

import logging
from collections.abc import Collection, Iterator
from itertools import chain, compress
from pathlib import Path

import numpy as np
import polars as pl

from flows.ingest.formats import read_table
from flows.ingest.table import Table
from flows.pipeline import workers
from flows.prepared.identifiers import NAMED_LIKE_AN_ID, is_row_id
from flows.prepared.kinds import MAX_CATEGORIES
from flows.scoring.by_hand import about_unread, headings
from flows.scoring.output import EXCEL_ROWS, OUTPUTS, with_input, write
from flows.scoring.recode import Recoded, lacks_all, recoded
from flows.scoring.stored import Stored
from flows.text import counted
from ml.errors import InputError
from ml.explanation.values import contributions
from ml.fitted import Model

log = logging.getLogger("knhanes")


def names_where(is_marked: np.ndarray, variables: list[str]) -> pl.Series:
    """For each person, the marked variables as one text."""
    parts = [
        pl.when(pl.lit(pl.Series(column))).then(pl.lit(name))
        for name, column in zip(variables, is_marked.T, strict=True)
    ]
    return pl.select(
        pl.concat_str(parts, separator="; ", ignore_nulls=True).replace("", None)
    ).to_series()


def reasons(
    model: Model, values: np.ndarray, is_known: np.ndarray, count: int
) -> dict[str, object]:
    """The largest contributions to the probability. A value that was filled in is no reason."""
    workers.single_threaded()
    found = contributions(model, values, workers.on_threads)
    shap = np.where(is_known, found, np.nan)
    largest = np.argsort(-np.abs(shap), axis=1, kind="stable")[:, :count]
    sizes = np.take_along_axis(shap, largest, axis=1)
    columns: dict[str, object] = {"baseline": np.full(len(values), model.baseline)}
    for k, (places, size) in enumerate(zip(largest.T, sizes.T, strict=True), 1):
        names = pl.Series(model.variables).gather(places)
        columns[f"factor_{k}"] = names.scatter(np.flatnonzero(np.isnan(size)), None)
        columns[f"contribution_{k}"] = pl.Series(size, nan_to_null=True)
    return columns | {"other_factors": found.sum(axis=1) - np.nansum(sizes, axis=1)}


def id_column(table: Table, read: Collection[str]) -> str | None:
    others = [name for name in table.rows.columns if name not in read]
    # In a few rows anything may be different in each, so there only the first column is judged.
    judged = others if table.rows.height > MAX_CATEGORIES else set(others) & {table.rows.columns[0]}
    candidates = chain(
        map(table.find, ("participant_id", "id", "source_id", "seqn")),
        (name for name in others if NAMED_LIKE_AN_ID.search(name)),
        (name for name in judged if is_row_id(table.key(name), table.rows[name])),
    )
    return next(filter(None, candidates), None)


def about_lacking(people: Recoded, model: Model, name: str) -> str | None:
    is_empty, is_absent = np.isnan(people.values).all(axis=0), people.is_absent.all(axis=0)
    said = [
        f"{name} has {what} for {', '.join(names)}, so {how}."
        for is_so, what, how in (
            (is_empty & is_absent, "no column", "everyone gets the typical value"),
            (~is_empty & is_absent, "too few columns", "the undecided get the typical value"),
            (is_empty & ~is_absent, "no values", "they count as blank"),
        )
        if (names := list(compress(model.variables, is_so)))
    ]
    return " ".join(said) or None


def unseen(people: Recoded, model: Model) -> np.ndarray:
    return np.array([*map(model.is_unseen, people.variables, people.values.T, strict=True)]).T


def scored(stored: Stored, people: Recoded, count: int) -> pl.DataFrame:
    model = stored.model
    given, values = people.values[:, : len(model.variables)], people.for_model(model)
    score = model.score(values)
    predicted = {
        "probability": model.probability(score),
        "is_flagged": score >= model.threshold,
        "score": score,
        **(reasons(model, values, ~np.isnan(given), count) if count > 0 else {}),
    }
    has_values = pl.Series(~np.isnan(given).all(axis=1))
    columns = {
        **pl.DataFrame(predicted).select(pl.when(has_values).then(pl.all())).to_dict(),
        "imputed": names_where(np.isnan(given), model.variables),
        "implausible": names_where(people.is_implausible, people.variables),
        "outside_training_range": names_where(unseen(people, model), people.variables),
    }
    return pl.DataFrame(columns).with_columns(
        model=pl.lit(stored.name),
        variant=pl.lit(stored.variant),
        run_id=pl.lit(stored.run_id),
        is_synthetic_model=stored.is_synthetic,
        protocol=pl.lit(stored.study.protocol),
    )


def summary(stored: Stored, rows: pl.DataFrame) -> Iterator[str]:
    if stored.is_synthetic:
        yield "SYNTHETIC MODEL: these scores say nothing about real people."
    if stored.caveat:
        yield stored.caveat
    done = rows.drop_nulls("probability")
    yield (
        f"Scored {counted(len(done), 'person')} with {stored.name} ({stored.variant}) of run "
        f"{stored.run_id}: {done['is_flagged'].sum():,} flagged, {done['imputed'].count():,} with "
        f"imputed values, {done['outside_training_range'].count():,} outside the training range."
    )
    if stored.weight:
        yield f"Its probabilities are calibrated with the weight {stored.weight}."
    if implausible := rows["implausible"].count():
        yield f"People with an implausible value, which counts as blank: {implausible:,}."
    if blank := len(rows) - len(done):
        yield f"Rows left unscored, with no value for any of its variables: {blank:,}."


def score_file(
    stored: Stored,
    path: Path,
    out: Path,
    year: int | None,
    reason_count: int,
    sheet: str | None = None,
    ids: str | None = None,
) -> str:
    if out.suffix.lower() not in OUTPUTS:
        raise InputError(f"--out must end in one of {', '.join(OUTPUTS)}.")
    if out.exists() and path.exists() and out.samefile(path):
        raise InputError("--out is the input file, which would be lost. Choose another name.")
    table = read_table(path, not stored.is_table, sheet, stored.inputs | headings(stored))
    if out.suffix.lower() == ".xlsx" and table.rows.height > EXCEL_ROWS:
        raise InputError(
            f"An Excel sheet holds {EXCEL_ROWS:,} people, and {table.name} has "
            f"{table.rows.height:,}. Let --out end in .csv or .parquet."
        )
    for note in table.notes:
        log.info("%s: %s", table.name, note)
    people = recoded(table, stored, year)
    if np.isnan(people.values[:, : len(stored.model.variables)]).all():
        raise lacks_all(table, stored.model.variables)
    if lacking := about_lacking(people, stored.model, table.name):
        log.info(lacking)
    if ids:
        ids = table.require(ids)
    elif (ids := id_column(table, people.columns)) and ids.lower() != "id":
        log.info("Took %s for the ID.", ids)
    read = [*people.columns, ids or ""]
    for line in about_unread(table, stored, read, people.absent(stored.model)):
        log.info(line)
    keys = pl.DataFrame({"row": np.arange(1, table.rows.height + 1)})
    if ids:
        keys = keys.with_columns(id=table.as_typed(ids))
    rows = keys.hstack(scored(stored, people, reason_count))
    write(with_input(rows, table, ids, people.columns), out)
    return "\n".join([*summary(stored, rows), str(out)])

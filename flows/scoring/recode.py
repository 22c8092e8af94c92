"""Reading new people through the cohort's own SQL, so that there is one copy of the rules."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from flows.ingest import yearly
from flows.ingest.store import PREPARED, YearFile
from flows.ingest.table import Table
from flows.scoring.labels import columns_for
from flows.scoring.stored import Stored
from flows.study import codebook
from flows.warehouse import inline, problems, raw, tables
from flows.warehouse.database import connect, identifier
from ml.errors import InputError

# In a small file one slip is over 1% of the rows, and is no sign of a changed unit.
IMPLAUSIBLE_TO_STOP = 5
# Where no column depends on the year, any year in which all variables exist will do.
ANY_YEAR = 2020


@dataclass(frozen=True)
class Recoded:
    """Each has a row per person and a column per variable: the model's, then any only checked."""

    variables: list[str]
    values: np.ndarray  # NaN where missing
    is_implausible: np.ndarray
    is_absent: np.ndarray  # the file has no column for it, or the person's year did not collect it


def plain_variables(table: Table, stored: Stored, variables: list[str]) -> frozenset[str]:
    """Those given under their own name, unless that is also their raw column's name."""
    if stored.is_table:
        return frozenset()
    return frozenset(
        name
        for name in variables
        if table.find(name) and name.lower() not in codebook.raw_columns([name], stored.study)
    )


def years_of(table: Table, stored: Stored, coded: list[str], given: int | None) -> pl.Series:
    def throughout(year: int) -> pl.Series:
        return pl.repeat(year, table.rows.height, eager=True)

    if stored.is_table:
        return throughout(PREPARED)
    if given is not None:
        if given < 2007:
            raise InputError("--year must be 2007 or later.")
        return throughout(given)
    if not any(
        table.find(column) for column in codebook.raw_columns(coded, stored.study) - {"age"}
    ):
        return throughout(ANY_YEAR)
    if not table.find("year") and yearly.year_in_name(table.name) is None:
        raise InputError(
            f"{table.name} has raw KNHANES columns, whose codes change between years. "
            "Add a column `year`, or say which year's codes they are with --year."
        )
    return yearly.survey_years(table)


def lacks_all(table: Table, wanted: list[str]) -> InputError:
    return InputError(f"{table.name} has none of the model's variables: {', '.join(wanted)}.")


def recoded(table: Table, stored: Stored, year: int | None) -> Recoded:
    study, used = stored.study, stored.model.variables

    def is_given(name: str) -> bool:
        inputs = codebook.with_inputs([name], study)[1:]
        is_named = any(map(table.find, {name, *codebook.raw_columns([name], study)}))
        return is_named or (bool(inputs) and all(map(is_given, inputs)))

    wanted = used + [n for n in stored.model.training_range if n not in used and is_given(n)]
    plain = plain_variables(table, stored, wanted)
    coded = codebook.with_inputs([name for name in wanted if name not in plain], study)
    # Age tells a child's "not asked" from an adult's "never".
    variables = list(dict.fromkeys([*wanted, *coded, *([] if stored.is_table else ["age"])]))
    years = years_of(table, stored, coded, year)
    groups = {year: (years == year).arg_true() for year in years.unique().sort()}
    cells = columns_for(table, study, wanted) if stored.is_table else table.rows
    if cells.is_empty():
        raise lacks_all(table, used)
    batches = [
        raw.Batch(
            YearFile(year, table.name, "", len(rows), False),
            pl.DataFrame({"source_id": rows}),
            cells[rows],
            table.mark,
        )
        for year, rows in groups.items()
    ]
    with connect() as connection:
        raw.load(connection, study, batches, variables, plain)
        for model in ("int_problems", "int_wide"):
            inline.build(connection, model)
        found = (
            "from int_problems where problem = 'unknown_code' or (problem = 'implausible' and "
            "people >= ?)"
        )
        problems.refuse(tables.read(connection, found, IMPLAUSIBLE_TO_STOP), can_correct=False)
        columns = ", ".join(f"int_wide.{identifier(name)}" for name in wanted)
        rows = "raw.people left join int_wide using (record_id) order by people.source_id::bigint"
        values = tables.read(connection, f"select {columns} from {rows}").to_numpy()
        gaps = tables.read(
            connection,
            "select source_id::bigint as row, variable, missing_reason from int_values join "
            "raw.people using (record_id) where missing_reason in ('implausible', 'not_collected')",
        )
    if np.isnan(values[:, : len(used)]).all():
        raise lacks_all(table, used)

    def missing_as(reason: str) -> np.ndarray:
        found = np.zeros(values.shape, bool)
        for j, name in enumerate(wanted):
            found[gaps.filter(variable=name, missing_reason=reason)["row"], j] = True
        return found

    is_absent = missing_as("not_collected") | [not is_given(name) for name in wanted]
    return Recoded(wanted, values, missing_as("implausible"), is_absent)

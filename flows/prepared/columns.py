"""Reading each column of a table as the study file describes it, or else as it is guessed."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from flows.ingest.table import Table
from flows.prepared import kinds, variables
from flows.prepared.giveaways import giveaway
from flows.prepared.questions import Question, line_for, refusal
from flows.prepared.roles import columns_of
from flows.prepared.variables import Reading
from flows.prepared.words import TRUTH
from flows.study.definitions import Variable
from flows.study.loading import read_settings
from flows.study.settings import Study
from ml.errors import InputError


@dataclass
class Columns:
    """What the study file says of the table's columns, under the table's own spelling."""

    described: dict[str, dict[str, Variable]] = field(default_factory=lambda: defaultdict(dict))
    kept: set[str] = field(default_factory=set)
    dropped: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, study: Study, table: Table) -> Columns:
        def named(names: list[str]) -> set[str]:
            return columns_of(names, study, table)

        found = cls(kept=named(study.add_predictors), dropped=named(study.drop_predictors))
        for name, variable in study.variables.items():
            if variable.column:
                column = table.require(variable.column)
                found.described[column][name] = variable.model_copy(update={"column": column})
        # The list that a study inherits is of KNHANES's variables, and says nothing of a table.
        if study.predictors not in ([], read_settings("cvd")["predictors"]):
            found.dropped |= set(table.rows.columns) - named(study.predictors) - found.kept
        return found

    def of_column(self, table: Table, column: str) -> Mapping[str, Variable | Question | None]:
        """The column's variables by name: those described, or else a guess."""
        return self.described.get(column) or {column: kinds.guess(table, table.rows[column])}


def read_outcome(
    table: Table, column: str, study: Study, said: Columns, can_be_described: bool = True
) -> Reading:
    variable = next(iter(said.of_column(table, column).values()))
    if isinstance(variable, Variable):
        reading = variables.read(column, variable, table)
        if reading.is_yes_no and reading.values.drop_nulls().n_unique() == 2:
            return reading
    values = table.rows[column].drop_nulls().unique().sort().head(7).to_list()
    labels = table.value_labels.get(column, {})
    listed = [variables.shown(v) + (f" ({labels[v]})" if v in labels else "") for v in values]
    doubt = (
        "The outcome must be 0 and 1, or no and yes, with blanks for unknown. It has "
        f"{', '.join(listed) or 'no values'}."
    )
    cells = table.rows[column]
    if cells.is_unique()[0] or cells.is_unique()[-1]:
        doubt += " If the first row holds units, or the last a total, delete it."
    if not (can_be_described and 2 <= len(values) <= 6):
        raise InputError(f"{table.name}, column {column}: {doubt}")
    # Which value is a case is not ours to guess, so the line is refused until it is filled in.
    has_digits = {"0", "1"} <= set(map(variables.spelling, values))
    truth = {"0": 0.0, "1": 1.0} if has_digits else TRUTH
    meanings = {value: truth.get(variables.spelling(value)) for value in values}
    changes: dict[str, object] = {"codes": dict.fromkeys(values, "0_or_1")}
    if {0, 1} <= set(meanings.values()) and not labels:
        codes = {value: meaning for value, meaning in meanings.items() if meaning is not None}
        changes = {"codes": codes, "missing": [value for value in values if value not in codes]}
    remark = "1 is a case" if "missing" in changes else "write 1 for a case and 0 for a non-case"
    line = line_for(column, Variable(column=column, kind="binary"), remark, **changes)
    raise refusal([Question(column, doubt, line)], table.name, study)


def read_predictors(
    table: Table, names: list[str], cases: pl.Series | None, said: Columns
) -> tuple[list[Reading], list[str], list[Question]]:
    """The usable columns, those with too many categories, and what is in doubt."""
    readings, unusable, questions = [], [], []
    for column in names:
        for name, variable in said.of_column(table, column).items():
            if variable is None:
                unusable.append(column)
            elif isinstance(variable, Question):
                questions.append(variable)
            else:
                readings.append(reading := variables.read(name, variable, table))
                how = (
                    cases is not None
                    and column not in said.kept
                    and giveaway(reading.values, cases)
                )
                if how:
                    doubt = f"{how} It looks like a copy of the outcome, or a consequence of it."
                    questions.append(Question(column, doubt, can_drop=True, can_keep=True))
                elif asked := variables.question_on_codes(
                    name, variable, table, reading, column in said.described
                ):
                    questions.append(asked)
    return readings, unusable, questions


def read_named(table: Table, names: list[str], study: Study, said: Columns) -> list[Reading]:
    """The columns that formulas and the exposure need, none of which can be left out."""
    readings, unusable, questions = read_predictors(table, names, None, said)
    if unusable:
        raise InputError(
            f"{table.name}, column {unusable[0]}: the study uses it, but it holds dates or over "
            f"{kinds.MAX_CATEGORIES} categories."
        )
    if questions:
        raise refusal([replace(q, can_drop=False) for q in questions], table.name, study)
    return readings

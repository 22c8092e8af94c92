"""What the codebook says of a study, before any file is read.

The seeds have one interpreter, the dbt models in `intermediate/codebook`. This runs them.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

import polars as pl

from flows.formulas.bounds import double
from flows.formulas.translation import Operand, Translator
from flows.ingest.store import PREPARED
from flows.study.catalogue import Catalogue
from flows.study.definitions import Variable
from flows.study.settings import Study
from flows.warehouse import inline, tables
from flows.warehouse.database import connect, identifier
from flows.warehouse.study_tables import Rows, study_tables

MODELS = ("int_variables", "int_inputs", "int_sources", "int_lineage", "int_codes")


def possible_years(catalogue: Catalogue) -> list[int]:
    """Those that the codebook or the study tells apart, and one for all that come after."""
    if catalogue.is_table:
        return [PREPARED]
    study, survey = catalogue.study, catalogue.survey
    if survey.releases:
        return list(survey.years)
    named = [year for variable in study.variables.values() for year in variable.years]
    named += [year for fix in study.corrections for year in fix.years]
    return sorted({*survey.years, *named, max(survey.years) + 1})


def as_in_the_table(operand: Operand, variable: Variable, texts: list[str] | None) -> Operand:
    """A column of two categories is 0 and 1 in the cohort, and keeps its own codes in a formula."""
    is_pair = variable.kind == "binary" and variable.reference is not None
    if texts:
        words = {text: float(i) for i, text in enumerate(texts) if i in operand.values}
        words |= operand.words if variable.kind == "categorical" else {}
        return replace(
            operand, words=words, is_text=True, is_yes_no=operand.is_yes_no and not is_pair
        )
    if not is_pair:
        return operand
    codes = {value: float(code) for code, value in variable.codes.items()}
    branches = " ".join(
        f"when {double(value)} then {double(code)}" for value, code in codes.items()
    )
    words = {label: float(code) for code, label in variable.levels.items()}
    return Operand(f"(case {operand.sql} {branches} end)", frozenset(codes.values()), words)


@lru_cache(maxsize=8)
def interpreted(raw_as_json: str) -> dict[str, pl.DataFrame]:
    """Remembered, as a study is checked when it is loaded and read again when it runs."""
    with connect() as connection:
        tables.create_schema(connection, "raw")
        for name, rows in json.loads(raw_as_json).items():
            tables.append(connection, f"raw.{name}", pl.DataFrame(rows, infer_schema_length=None))
        for model in MODELS:
            inline.build(connection, model)
        return {model: tables.read(connection, f"from {model}") for model in MODELS}


@dataclass(frozen=True)
class Codebook:
    catalogue: Catalogue
    wanted: list[str]
    plain: frozenset[str]  # the variables that come already recoded, under their own names
    models: dict[str, pl.DataFrame]

    @classmethod
    def of(
        cls,
        study: Study,
        is_table: bool = False,
        wanted: list[str] | None = None,
        plain: frozenset[str] = frozenset(),
    ) -> Codebook:
        catalogue = Catalogue(study, is_table)
        wanted, years = wanted or catalogue.needed, possible_years(catalogue)
        rows = study_tables(catalogue, wanted, years, plain)
        rows["files"] = [{"survey_year": year} for year in years]
        return cls(catalogue, wanted, plain, interpreted(json.dumps(rows)))

    @property
    def study(self) -> Study:
        return self.catalogue.study

    @cached_property
    def variables(self) -> dict[str, dict]:
        """Those wanted, and all that they are made from."""
        return {row["variable"]: row for row in self.models["int_variables"].to_dicts()}

    def inputs_of(self, name: str) -> list[str]:
        return self.models["int_inputs"].filter(variable=name)["input_variable"].to_list()

    def own_columns(self, names: Iterable[str]) -> set[str]:
        """The variables' columns in any year, in lower case, without those of their inputs."""
        return columns_in(self.models["int_sources"], names)

    def columns(self, names: Iterable[str] | None = None) -> set[str]:
        """Every column that the variables are made from in any year, in lower case."""
        return columns_in(self.models["int_lineage"], self.variables if names is None else names)

    def files(self, names: Iterable[str]) -> dict[int, dict[str, set[str]]]:
        """For each year, the components that the codebook places these variables' columns in."""
        rows = self.catalogue.seed("sources")
        file_of = {row["raw_column"].lower(): row["file"] for row in rows}
        file_of |= {
            change["raw_column"].lower(): row["file"]
            for change, row in product(self.catalogue.seed("changes"), rows)
            if change["variable"] == row["variable"]
        }
        lineage = self.models["int_lineage"].filter(pl.col("variable").is_in(list(names)))
        found: dict[int, dict[str, set[str]]] = {}
        read = lineage.select("survey_year", pl.col("raw_column").str.to_lowercase()).drop_nulls()
        for year, column in sorted(read.iter_rows()):
            if (file := file_of.get(column)) and column != "year":
                found.setdefault(year, {}).setdefault(file, set()).add(column)
        return found

    def operand(self, name: str) -> Operand:
        name = self.catalogue.spellings[name.lower()]
        row, own, sql = self.variables[name], self.catalogue.own.get(name), identifier(name)
        if row["kind"] == "continuous":
            for limit, sign in ((row["minimum"], ">="), (row["maximum"], "<=")):
                if row["formula"] and limit is not None:  # an implausible result is missing
                    sql = f"if({sql} {sign} {double(limit)}, {identifier(name)}, null)"
            return Operand(sql)
        codes = self.models["int_codes"].filter(variable=name).drop_nulls("value").sort("code")
        words = dict(codes["meaning", "value"].iter_rows())
        words |= {
            code: value
            for code, value in (own.codes if own else {}).items()
            if isinstance(code, str)
        }
        values = set(codes["value"]) or range(int(row["minimum"]), int(row["maximum"]) + 1)
        operand = Operand(sql, frozenset(values), words, row["kind"] == "binary")
        if own and own.column and self.catalogue.is_table:
            return as_in_the_table(operand, own, self.study.categories.get(own.column))
        return operand

    @cached_property
    def formulas(self) -> Rows:
        """Those that are needed, as SQL, each after those that it builds on."""
        needed = self.variables.keys() - self.plain
        return [
            {
                "step_number": number,
                "variable": name,
                "expression": Translator(self.catalogue.formulas[name], self.operand).sql(),
            }
            for number, name in enumerate(
                (n for n in self.catalogue.formula_inputs if n in needed), 1
            )
        ]

    def tables(self, years: list[int]) -> dict[str, Rows]:
        rows = study_tables(self.catalogue, self.wanted, years, self.plain)
        return rows | {"formulas": self.formulas}


def columns_in(rows: pl.DataFrame, names: Iterable[str]) -> set[str]:
    columns = rows.filter(pl.col("variable").is_in(list(names)))["raw_column"]
    return {column.lower() for column in columns.drop_nulls().unique()}

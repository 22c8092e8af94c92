"""The cohort stage: dbt builds it in a database of its own, and Python reads it back."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from flows.study.settings import Study
from flows.surveys import Survey, surveys
from flows.warehouse import dbt, inline, problems, raw, tables
from flows.warehouse.database import Connection, connect, identifier
from ml.domains import domains
from ml.errors import InputError
from ml.people import People

DESCRIBED = ("flow", "years", "missingness", "profiles", "dictionary", "levels")
MIN_OF_EACH = 3  # cases and non-cases, in every fold and in the test set
MIN_FOLDS = 3  # with few PSUs, the others may stay empty


def describe_variables(connection: Connection) -> None:
    """dbt documents the fixed columns. These depend on the study."""
    variables = connection.execute("select variable, label, unit from cohort.dictionary").fetchall()
    texts = {name: f"{label} ({unit})." if unit else f"{label}." for name, label, unit in variables}
    for table in ("cohort.participants", "cohort.duplicated"):
        tables.describe(connection, table, texts)


def build(database: Path, scratch: Path, contents: raw.Contents) -> None:
    """Leaves `raw`, `codebook` and `cohort` in the database."""
    working = scratch / database.name
    scratch.mkdir(parents=True, exist_ok=True)
    with connect(working) as connection:
        raw.load(connection, contents)
    try:
        dbt.build(working, scratch, dbt.COHORT)
    except dbt.BuildError as error:
        if "files_have_no_problems" in str(error):
            with connect(working) as connection:
                problems.require_none(connection, "intermediate.int_problems")
        raise
    with connect(working) as connection:
        connection.execute("drop schema intermediate cascade; drop schema staging cascade")
        describe_variables(connection)
        connection.execute("checkpoint")
    working.replace(database)


def groups_of(
    survey: Survey,
    values: pl.DataFrame,
    categorical: list[str],
    years: pl.Series,
    weight: np.ndarray,
    levels: pl.DataFrame,
) -> pl.DataFrame:
    """The subgroups that the survey reports by."""
    spans = {year: survey.span([year]) for year in years.drop_nulls().unique()}
    years = years.replace_strict(spans, default=None, return_dtype=pl.String)
    cuts = list(map(int, survey.age_cuts.split()))
    found = domains(values.drop(categorical), years, weight, cuts, survey.income)
    if survey.ethnicity not in categorical:
        return found
    names = dict(levels.filter(variable=survey.ethnicity)["value", "label"].iter_rows())
    return found.with_columns(
        ethnicity=values[survey.ethnicity].replace_strict(names, default=None)
    )


@dataclass(frozen=True)
class Cohort:
    """The cohort's tables, and the views of them that the learned stages need."""

    study: Study
    design: pl.DataFrame  # everyone in the files
    values: pl.DataFrame  # their variables
    copies: pl.DataFrame  # the duplicated rows, where each counts as a person
    described: dict[str, pl.DataFrame]

    @classmethod
    def read(cls, connection: Connection, study: Study, schema: str = "cohort") -> Cohort:
        described = {name: tables.read(connection, f"from {schema}.{name}") for name in DESCRIBED}
        design = tables.read(
            connection,
            f"""select * exclude (record_id, psu, stratum, weight), pooled_weight as weight,
                weight as survey_weight,
                dense_rank() over (order by pooled_weight is null, stratum) - 1 as stratum,
                dense_rank() over (order by pooled_weight is null, stratum, psu) - 1 as psu
            from {schema}.people order by record_id""",
        )
        names = described["dictionary"].filter(~pl.col("is_outcome"))["variable"]
        columns = ", ".join(map(identifier, ["participant_id", *names]))
        values = tables.read(connection, f"select {columns} from {schema}.participants")
        copies = tables.read(
            connection,
            f"select participant_id, copy_number, split, fold from {schema}.duplicated where ?",
            study.is_by_row,
        )
        keys = design.select("participant_id")
        values = keys.join(values, "participant_id", "left", validate="1:1", maintain_order="left")
        copies = copies.join(keys.with_row_index("row"), "participant_id").sort(
            "row", "copy_number"
        )
        return cls(study, design, values.drop("participant_id"), copies, described)

    @classmethod
    def in_memory(cls, study: Study, contents: raw.Contents) -> Cohort:
        """By the same SQL, for a cohort that is not to be published."""
        with connect() as connection:
            raw.load(connection, contents)
            inline.build(connection, "int_problems")
            problems.require_none(connection, "int_problems")
            for model in (*DESCRIBED, "participants", "duplicated"):
                inline.build(connection, model)
            return cls.read(connection, study, schema="main")

    @property
    def survey(self) -> Survey:
        return surveys()[self.study.survey]

    @cached_property
    def strata(self) -> np.ndarray:
        """The stratum of every PSU in the pooled design, including those with nobody eligible."""
        pooled = self.design.filter(pl.col("weight").is_not_null())
        return pooled.unique("psu").sort("psu")["stratum"].to_numpy()

    def rows(self, condition: pl.Expr) -> np.ndarray:
        return self.design.select(condition.fill_null(False)).to_series().arg_true().to_numpy()

    def people(self, rows: np.ndarray) -> People:
        return People.from_frames(self.design[rows], self.values[rows], self.categorical)

    @cached_property
    def kinds(self) -> dict[str, str]:
        return dict(self.described["dictionary"]["variable", "kind"].iter_rows())

    @property
    def categorical(self) -> list[str]:
        return [name for name in self.values.columns if self.kinds.get(name) == "categorical"]

    @cached_property
    def eligible_rows(self) -> np.ndarray:
        return self.rows(pl.col("exclusion_reason").is_null())

    @cached_property
    def domains(self) -> pl.DataFrame:
        """Everyone's groups. Income quarters are those of the eligible population."""
        weight = np.zeros(len(self.design))
        weight[self.eligible_rows] = self.design["weight"].to_numpy()[self.eligible_rows]
        years, levels = self.design["survey_year"], self.described["levels"]
        return groups_of(self.survey, self.values, self.categorical, years, weight, levels)

    def side(self, *splits: str) -> tuple[People, np.ndarray]:
        """The units on some sides of the split, and their rows in `design`."""
        if not self.study.is_by_row:
            rows = self.rows(pl.col("split").is_in(splits))
            return self.people(rows), rows
        copies = self.copies.filter(pl.col("split").is_in(splits))
        rows, ones = copies["row"].to_numpy(), np.ones(len(copies), int)
        fold = copies["fold"].fill_null(0).to_numpy()
        return replace(self.people(rows), weight=ones * 1.0, copies=ones, fold=fold), rows

    @cached_property
    def training(self) -> People:
        return self.side("train")[0]

    @cached_property
    def test(self) -> People:
        people = self.side("test")[0]
        return replace(people, psu=np.arange(len(people))) if self.study.is_by_row else people

    @cached_property
    def in_outer_folds(self) -> tuple[People, np.ndarray]:
        """Everyone, with their rows. No model may see a temporal split's later years."""
        sides = ["train"] if self.study.split.method == "temporal" else ["train", "test"]
        people, rows = self.side(*sides)
        return people.with_test_fold(), rows

    @property
    def test_strata(self) -> np.ndarray:
        """For the paper's protocol, every test row is a PSU of one stratum: a plain bootstrap."""
        return np.zeros(len(self.test), int) if self.study.is_by_row else self.strata

    @property
    def unavailable(self) -> dict[str, str]:
        """The variables that some pooled year has no values for, with the reason."""
        pooled = self.described["years"].filter("has_outcome", pl.col("in_scope") > 0)
        empty = self.described["profiles"].filter(answered=0)
        empty = empty.join(pooled, "survey_year", "semi", nulls_equal=True)
        return {
            name: f"absent in {self.survey.span(years)}" if years != [None] else "empty"
            for name, years in empty.group_by("variable", maintain_order=True)
            .agg("survey_year")
            .iter_rows()
        }

    @cached_property
    def is_absent(self) -> pl.DataFrame:
        """Of each value, whether its whole year lacks the variable or something that it needs."""
        year, incomplete = (
            self.design["survey_year"],
            self.described["profiles"].filter("lacks_input"),
        )
        return self.values.select(
            (pl.col(name).count().over(year) == 0)
            | year.is_in(incomplete.filter(variable=name)["survey_year"].implode()).fill_null(False)
            for name in self.values.columns
        )

    def require_people(self) -> None:
        years = self.described["years"]
        if not years["has_outcome"].any():
            raise InputError(
                f"No year in the files ({self.survey.span(years['survey_year'])}) has the "
                "outcome's columns. `codebook.library` has the years of each definition. Of the "
                "cardiovascular outcomes, 2022 and 2023 have none, and 2024 has only cvd_ever."
            )
        flow = self.described["flow"]
        if len(emptied := flow.filter(people=0)):
            step = emptied.row(0, named=True)
            unknown = step["left_out_as_unknown"]
            absent = self.described["dictionary"].filter(pl.col("raw_columns").is_null())[
                "variable"
            ]
            raise InputError(
                f"Nobody is left after the step {step['step']!r}"
                + (f", which could not be judged for {unknown:,} people." if unknown else ".")
                + (f" The files have no column for {', '.join(absent)}." if len(absent) else "")
            )
        if years["cases"].sum() in (0, years["eligible"].sum()):
            raise InputError(
                f"{'All' if years['cases'].sum() else 'None'} of the {years['eligible'].sum():,} "
                "eligible people are cases. Check the outcome and `population`."
            )

    def require_enough_cases(self) -> None:
        self.require_people()
        if not self.study.models:
            return
        years = self.described["years"]
        count, used = self.study.split.folds, self.training.folds
        psus = self.design["psu"].gather(self.eligible_rows).n_unique()
        is_clustered = self.study.split.method == "psu" and psus < len(self.eligible_rows)
        if is_clustered and (len(used) < min(count, MIN_FOLDS) or not len(self.test)):
            raise InputError(
                f"Too few PSUs: each of the {psus} goes whole to the test set or to one of {count} "
                f"folds, and {'too many folds' if len(self.test) else 'the test set'} got none. "
                "Check that the PSU column is the right one and that --stratum is given if its "
                "numbers repeat across strata, or change split.folds or the seed."
            )
        numbers = used if is_clustered else range(1, count + 1)
        groups = {f"fold {n}": self.training.take(self.training.fold == n) for n in numbers}
        for name, people in (groups | {"the test set": self.test}).items():
            cases, others = (
                len(set(people.ids[(people.outcome == k) & (people.copies > 0)])) for k in (1, 0)
            )
            if min(cases, others) < MIN_OF_EACH:
                raise InputError(
                    f"Too few {'cases' if cases <= others else 'non-cases'} to cross-validate: "
                    f"{name} has {cases:,} cases and {others:,} non-cases, and needs {MIN_OF_EACH} "
                    f"of each. All {years['eligible'].sum():,} eligible people include "
                    f"{years['cases'].sum():,} cases. Add years or rows, or change `split`."
                )

"""The newest run's tables and records, and what they say of its people and design."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from flows.ingest.store import YearFile, size_notes
from flows.report.words import (
    BASELINES,
    CRUDE,
    amount,
    capital,
    model_name,
    sentences,
    when,
)
from flows.surveys import DEFAULT, Survey, surveys
from flows.text import listed
from flows.warehouse import tables
from flows.warehouse.database import Connection
from ml.errors import InputError
from ml.fitted import Key

type Row = dict[str, Any]  # of a table, by its columns' names
SYNTHETIC = "SYNTHETIC DATA: these figures test the software and describe no real people."
QUICK = "This run had quick effort, which is for trying things out and not for results."
TOP_CODED_AGE = 80  # in both surveys


@dataclass(frozen=True)
class Performance:
    """The models' results on the test set, or in cross-validation."""

    where: str  # to follow "in"
    metrics: pl.DataFrame
    curves: pl.DataFrame
    comparisons: pl.DataFrame
    subgroups: pl.DataFrame

    def metric(self, key: Key, metric: str) -> dict[str, Any]:
        rows = self.metrics.filter(
            pl.col("threshold_rule") != "half", model=key[0], variant=key[1], metric=metric
        )
        return rows.row(0, named=True) if len(rows) else dict.fromkeys(rows.columns)

    def gain(self, key: Key, over: str) -> dict[str, Any]:
        rows = self.comparisons.filter(model=key[0], variant=key[1], versus_model=over)
        return rows.row(0, named=True) if len(rows) else dict.fromkeys(CRUDE)


class Content:
    def __init__(self, connection: Connection, run_id: str | None = None) -> None:
        self.connection = connection
        runs = tables.read(connection, tables.RUN, run_id)
        if runs.is_empty():
            raise InputError("The warehouse has no complete run yet. Start with `knhanes run`.")
        self.run = runs.row(0, named=True)
        self.settings = json.loads(self.run["settings"])
        self.notes = json.loads(self.run["notes"])
        self.recommended: Key = self.run["recommended_model"], self.run["recommended_variant"]

    def results(self, table: str, **equal: object) -> pl.DataFrame:
        conditions = " and ".join(f"{column} = ?" for column in ["run_id", *equal])
        columns = "* exclude (arrays)" if table == "models" else "*"
        query = f"select {columns} from results.{table} where {conditions}"
        return tables.read(self.connection, query, self.run["run_id"], *equal.values())

    def report(self, table: str) -> pl.DataFrame:
        return tables.read(self.connection, f"from report.{table}")

    @cached_property
    def steps(self) -> dict[str, dict[str, Any]]:
        """What each stage recorded. Runs of 0.2.0 and earlier have no records."""
        found: dict[str, dict[str, Any]] = {}
        for stage, fact, value in self.results("steps")["stage", "fact", "value"].iter_rows():
            found.setdefault(stage, {})[fact] = json.loads(value)
        return found

    def fact(self, stage: str, fact: str) -> Any:
        return self.steps.get(stage, {}).get(fact)

    @property
    def has_models(self) -> bool:
        return self.run["recommended_model"] is not None

    @property
    def has_exposure(self) -> bool:
        return "associations" in self.steps

    @property
    def title(self) -> str:
        outcome, exposure = self.run["outcome_label"], self.fact("associations", "variable")
        if self.has_models:
            return f"Finding {outcome}, and the factors that go with it"
        return capital(
            f"{self.variables[exposure]['label']} and {outcome}" if exposure else outcome
        )

    @property
    def unknown_outcomes(self) -> int:
        """People who met every other condition."""
        steps = list(self.flow)
        return self.flow[steps[steps.index("eligible") - 1]]["people"] - self.run["eligible"]

    @cached_property
    def flow(self) -> dict[str, dict[str, Any]]:
        return {row["step"]: row for row in self.results("flow").sort("step_number").to_dicts()}

    @cached_property
    def test(self) -> Performance:
        years = self.fact("cohort", "test_years") if self.is_temporal else None
        return Performance(
            "the test set" + when(years, f" of {self.survey.span(years or [])}"),
            *map(self.results, ("metrics", "curves", "comparisons", "subgroup_metrics")),
        )

    @cached_property
    def cross_validation(self) -> Performance | None:
        if not self.fact("cross-validate", "folds"):
            return None
        parts = ("", "_curves", "_comparisons", "_subgroups")
        where = "nested cross-validation" + when(self.is_temporal, " within the training years")
        return Performance(where, *(self.results(f"cross_validation{part}") for part in parts))

    @property
    def headline(self) -> Performance:
        """On everyone if that was done. A temporal split is judged on its later years."""
        return self.test if self.is_temporal else self.cross_validation or self.test

    @cached_property
    def compared(self) -> list[Key]:
        """The recommended model and the baselines."""
        present = self.headline.metrics["model"]
        baselines = [(name, "plain") for name in BASELINES if name in present]
        return list(dict.fromkeys([self.recommended, *baselines]))

    @property
    def classifiers(self) -> list[str]:
        return self.settings["models"]

    @property
    def basics(self) -> str:
        """What the simplest baseline had to go on."""
        names = self.fact("train age_sex", "variables") or ["age", "is_female"]
        return listed("age" if name == "age" else "sex" for name in names)

    def name_of(self, key: Key) -> str:
        return capital(self.basics) if key[0] == "age_sex" else model_name(*key)

    @property
    def model_in_words(self) -> str:
        """A validation may be of another model than the recommended one."""
        is_usual = self.recommended == (
            self.run["recommended_model"],
            self.run["recommended_variant"],
        )
        return "recommended model" if is_usual else f"{self.name_of(self.recommended)} model"

    @cached_property
    def factors(self) -> pl.DataFrame:
        return self.report("factors").sort("rank")

    @cached_property
    def variables(self) -> dict[str, dict[str, Any]]:
        return {row["variable"]: row for row in self.results("variables").to_dicts()}

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each variable's readable name, with its unit."""
        return {
            name: row["label"] + when(row["unit"], f" ({row['unit']})")
            for name, row in self.variables.items()
        }

    @cached_property
    def levels(self) -> dict[tuple[str, float], str]:
        rows = self.results("levels")["variable", "value", "label"].iter_rows()
        return {(name, value): label for name, value, label in rows}

    def value_in_words(self, variable: str, value: float | None) -> str:
        if value is None:
            return "Missing"
        if self.variables[variable]["kind"] == "binary":
            return "Yes" if value else "No"
        return self.levels.get((variable, value)) or amount(value)

    @property
    def is_survey(self) -> bool:
        return self.run["years"] is not None

    @property
    def survey(self) -> Survey:
        return surveys()[self.settings.get("survey", DEFAULT)]

    @property
    def is_temporal(self) -> bool:
        return self.settings["split"]["method"] == "temporal"

    @property
    def is_by_row(self) -> bool:
        return self.has_models and self.settings["split"]["method"] == "rows"

    @property
    def is_duplicated(self) -> bool:
        return self.flow["duplicated"]["rows"] != self.flow["duplicated"]["people"]

    @cached_property
    def design_columns(self) -> dict[str, list[str]]:
        years = self.results("years").filter("has_outcome")
        return {
            part: years[f"{part}_column"].drop_nulls().unique().sort().to_list()
            for part in ("weight", "stratum", "psu")
        }

    @property
    def has_weights(self) -> bool:
        return bool(self.design_columns["weight"]) or self.is_duplicated

    @property
    def has_psus(self) -> bool:
        return bool(self.design_columns["psu"]) or self.is_survey

    @property
    def has_design(self) -> bool:
        return self.has_weights or self.has_psus or bool(self.design_columns["stratum"])

    @property
    def weighted(self) -> str:
        """To go before a noun."""
        return when(self.has_weights, "weighted ")

    @property
    def weighting(self) -> str:
        columns = self.design_columns["weight"]
        return when(columns, f"The weight is {listed(columns, 'or')}.")

    @property
    def units(self) -> str:
        """What is split and resampled."""
        return "PSUs" if self.has_psus else "people"

    @cached_property
    def source(self) -> str:
        if not self.is_survey:
            return self.results("years")["file_name"][0]
        named = f"{self.survey.acronym} {self.run['years']}"
        return when(self.run["is_synthetic"], "synthetic ") + named

    @property
    def shortfall(self) -> str:
        """Which files are not the whole of their year."""
        rows = self.results("years").filter("has_outcome").drop_nulls("survey_year")
        names = ["survey_year", "file_name", "digest", "people", "is_synthetic"]
        return sentences(
            *size_notes(self.survey, [YearFile(*row) for row in rows[names].iter_rows()])
        )

    @property
    def is_age_top_coded(self) -> bool:
        ages = self.fact("cohort", "ages")
        return self.is_survey and bool(ages) and ages[1] == TOP_CODED_AGE

    @property
    def who(self) -> str:
        """The eligible people, by their sex and the ages that they really have."""
        people = {"female": "women", "male": "men"}.get(
            self.settings["population"]["sex"], "people"
        )
        if not (ages := self.fact("cohort", "ages")):
            return people
        upper = "or over" if self.is_age_top_coded else f"to {amount(ages[1])}"
        return f"{people} aged {amount(ages[0])} {upper}"

    def meaning_of(self, variable: dict[str, Any]) -> str:
        """What its label leaves unsaid. A formula of the library is put in words."""
        citation = when(variable["citation"], f" ({variable['citation']})")
        if variable["definition"]:
            return f"{variable['definition']}{citation}."
        return when(
            variable["formula"] and not citation,
            f"The result of {' '.join(str(variable['formula']).split())}.",
        )

    def introducing(self, opening: str, variable: dict[str, Any]) -> str:
        meaning = self.meaning_of(variable)
        return f"{opening}: {meaning[0].lower()}{meaning[1:]}" if meaning else f"{opening}."

    @property
    def case_definition(self) -> str:
        parts = [row for row in self.variables.values() if row["is_outcome"]]
        if len(parts) == 1 and parts[0]["citation"] and parts[0]["definition"]:
            return self.introducing(f"The outcome was {self.run['outcome_label']}", parts[0])
        if len(parts) == 1 and parts[0]["formula"]:
            return f"Cases were those for whom this held: {' '.join(parts[0]['formula'].split())}."
        if not self.is_survey and len(parts) == 1:
            return f"The outcome was the table's column {parts[0]['label']}."
        # Such as "Stroke, diagnosed and current".
        names, _, how = zip(*(row["label"].partition(", ") for row in parts), strict=True)
        if how[0] and len(set(how)) == 1:
            return f"Cases had {listed(map(str.lower, names), 'or')}, {how[0]}."
        named = listed((f"“{row['label']}” ({row['raw_columns']})" for row in parts), "or")
        return f"Cases were those with a yes for {named}."

    @property
    def warnings(self) -> list[str]:
        synthetic, quick = self.run["is_synthetic"], self.settings["effort"] == "quick"
        return list(
            filter(None, [when(synthetic, SYNTHETIC), self.run["caveat"], when(quick, QUICK)])
        )

"""One validation, seen as a run whose test set is the new people."""

import json
from functools import cached_property
from typing import Any

import polars as pl

from flows.report.content import TOP_CODED_AGE, Content, Performance
from flows.report.words import BASELINES, amount
from flows.warehouse import tables
from ml.fitted import Key


class Validation(Content):
    """So the exhibits about a run's performance serve for it too."""

    def __init__(self, content: Content, row: dict[str, Any]) -> None:
        super().__init__(content.connection, row["model_run_id"])
        self.row, self.id = row, row["validation_id"]
        self.trained_on = Content(content.connection, row["model_run_id"]).source
        self.is_of_earlier_run = row["model_run_id"] != row["run_id"]
        self.recommended = row["model"], row["variant"]
        self.lacking, self.notes = json.loads(row["lacking"]), json.loads(row["notes"])
        self.run["outcome_label"] = row["outcome_label"]
        self.run["is_synthetic"] |= row["is_synthetic"]

    def external(self, table: str) -> pl.DataFrame:
        query = f"from results.external_{table} where run_id = ? and validation_id = ?"
        return tables.read(self.connection, query, self.row["run_id"], self.id)

    @cached_property
    def test(self) -> Performance:
        parts = ("metrics", "curves", "comparisons", "subgroup_metrics")
        return Performance("external validation", *map(self.external, parts))

    @property
    def headline(self) -> Performance:
        return self.test

    @cached_property
    def compared(self) -> list[Key]:
        baselines = ((name, "plain") for name in BASELINES if name in self.test.metrics["model"])
        return list(dict.fromkeys([self.recommended, *baselines]))

    def metric(self, metric: str) -> dict[str, Any]:
        return self.test.metric(self.recommended, metric)

    @cached_property
    def source(self) -> str:
        return self.row["source"]

    @cached_property
    def design_columns(self) -> dict[str, list[str]]:
        parts = ("weight", "stratum", "psu")
        return {part: list(filter(None, [self.row[f"{part}_column"]])) for part in parts}

    @property
    def has_weights(self) -> bool:
        return bool(self.design_columns["weight"])

    @property
    def has_psus(self) -> bool:
        return bool(self.design_columns["psu"])

    @property
    def is_by_row(self) -> bool:
        return False

    @property
    def who(self) -> str:
        youngest, oldest = self.row["youngest"], self.row["oldest"]
        if youngest is None:
            return "people"
        upper = (
            "or over" if self.row["survey"] and oldest == TOP_CODED_AGE else f"to {amount(oldest)}"
        )
        return f"people aged {amount(youngest)} {upper}"


def validations(content: Content) -> list[Validation]:
    """Those made with the newest run, oldest first."""
    rows = content.results("external_validations").sort("validated_at", maintain_order=True)
    return [Validation(content, row) for row in rows.to_dicts()]

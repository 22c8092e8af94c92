"""The newest run's exposure, and the words that all its exhibits share."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from flows.report.content import Content, Row
from flows.report.words import amount, estimate_of, mid_sentence, when
from flows.text import counted, listed
from ml.survey.exposure.question import distinct_texts

ODDS = ("odds_ratio", "ci_low", "ci_high")


def odds(row: Row) -> str:
    """With two decimals, or as many as a narrow interval needs."""
    if row["level"] is not None and row["level"] == row["reference"]:
        return "1 (reference)"
    digits = math.ceil(-math.log10(row["std_error"])) if row["std_error"] else 2
    return estimate_of(row, min(max(digits, 2), 8), keys=ODDS)


@dataclass(frozen=True)
class Exposure:
    content: Content
    done: dict[str, Any]  # what the stage recorded

    @classmethod
    def of(cls, content: Content) -> Exposure | None:
        done = content.steps.get("associations")
        return cls(content, done) if done else None

    @property
    def settings(self) -> dict[str, Any]:
        return self.content.settings["exposure"]

    @property
    def variable(self) -> Row:
        return self.content.variables[self.done["variable"]]

    @property
    def label(self) -> str:
        return mid_sentence(self.variable["label"])

    @property
    def last(self) -> int:
        return len(self.settings["adjust"]) - 1

    @cached_property
    def groups(self) -> dict[float, Row]:
        rows = self.content.results("exposure_groups").sort("level").to_dicts()
        return {
            row["level"]: row
            | {
                "label": row["label"]
                if row["label"] not in (None, amount(row["level"]))
                else f"Level {amount(row['level'])}"
            }
            for row in rows
        }

    @property
    def unit(self) -> str:
        """What an odds ratio without a level compares."""
        kind, per, unit = self.variable["kind"], self.settings["per"], self.variable["unit"] or ""
        if kind == "continuous":
            return (
                f"per {per:,.12g}{when(unit[:1] != '%', ' ')}{unit or 'unit' + when(per != 1, 's')}"
            )
        return "yes against no" if kind == "binary" else "per level"

    def label_of(self, name: str) -> str:
        return "sex" if name == "is_female" else mid_sentence(self.content.variables[name]["label"])

    def model_name(self, adjustment: int) -> str:
        return f"Model {adjustment}" if self.settings["adjust"][adjustment] else "Crude"

    def adjusted(self, adjustment: int) -> str:
        names = [n for n in self.settings["adjust"][adjustment] if n not in self.done["constant"]]
        return f"adjusted for {listed(map(self.label_of, names))}" if names else "unadjusted"

    def estimates(self, adjustment: int, table: str = "associations") -> dict[float | None, Row]:
        """For everyone, by level."""
        rows = self.content.results(table, adjustment=adjustment).filter(
            pl.col("subgroup").is_null()
        )
        return {row["level"]: row for row in rows.to_dicts()}

    def in_subgroups(self, name: str) -> list[Row]:
        return (
            self.content.results("associations", subgroup=name)
            .sort("subgroup_level", "level")
            .to_dicts()
        )

    def subgroup_name(self, row: Row) -> str:
        if row["subgroup"] == "is_female":
            return "Women" if row["subgroup_level"] else "Men"
        return self.content.value_in_words(row["subgroup"], row["subgroup_level"])

    def subgroup_heading(self, name: str) -> str:
        return "Sex" if name == "is_female" else self.content.variables[name]["label"]

    def test(self, name: str, table: str = "association_tests", **equal: object) -> Row:
        """Under the last adjustment, unless another is given."""
        rows = self.content.results(table, test=name, **{"adjustment": self.last} | equal)
        return rows.row(0, named=True) if len(rows) else dict.fromkeys(rows.columns)

    @property
    def own_quantiles(self) -> str:
        """The cuts, where they differ between the levels of another variable."""
        if not (name := self.settings["within"]):
            return ""
        limits = (
            f"{listed(distinct_texts(cuts))} "
            f"({self.subgroup_name({'subgroup': name, 'subgroup_level': level})})"
            for level, cuts in zip(self.done["within"], self.done["cuts"], strict=True)
        )
        return f"The groups' upper limits depend on {self.label_of(name)}: {'; '.join(limits)}."

    @property
    def gaps(self) -> str:
        done = self.done
        lacking = done["with_exposure"]["people"] - done["complete"]["people"]
        if done["imputations"]:
            return f"Missing covariates were imputed for {counted(lacking, 'person')}."
        return when(lacking, f"We left out {counted(lacking, 'person')} who lacked a covariate.")

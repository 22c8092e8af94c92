"""The newest run's tables, and the words for their codes."""

import json
from functools import cached_property
from typing import Any

import polars as pl

from flows.warehouse import tables
from flows.warehouse.database import Connection
from ml.errors import InputError
from ml.models import entries
from ml.procedure import RECOMMENDED

OTHER_MODELS = {
    "ensemble": "Ensemble",
    "recommended": "Combined",
    "framingham": "Framingham",
    "average": "Average",
}
CRUDE = ("estimate", "ci_low", "ci_high")
STANDARDISED = ("standardised", "standardised_low", "standardised_high")
BASELINES = ("logistic", "age_sex", "framingham")
VARIANTS = {"selected_balanced": "S+B", "selected": "S", "balanced": "B", "plain": "plain"}
CLEAR_DIRECTION = 0.3
VARIANT_KEY = "S: variable selection. B: class balancing."
SYNTHETIC = "SYNTHETIC DATA: these figures test the software and describe no real people."
NO_SIGNAL = (
    "None of these classifiers clearly beat chance on the test set, so read little into their "
    "ranking."
)


def model_label(model: str) -> str:
    labels = OTHER_MODELS | {name: entry.label for name, entry in entries().items()}
    return labels.get(model, model)


def model_name(model: str, variant: str) -> str:
    is_single = model in (*BASELINES, RECOMMENDED)
    return model_label(model) + ("" if is_single else f" ({VARIANTS[variant]})")


def direction_in_words(row: dict[str, Any], classifiers: list[str]) -> str:
    """Of a row of Table 4. A classifier that misses a curve or an interaction still fits some
    slope, so a direction needs all of them."""
    if row["kind"] == "categorical":
        return "differs by category"
    correlations = [row[name] for name in classifiers if row[name] is not None]
    if min(correlations, default=0) >= CLEAR_DIRECTION:
        return "more cases"
    if max(correlations, default=0) <= -CLEAR_DIRECTION:
        return "fewer cases"
    return "no clear direction"


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    return (
        "–" if value is None else f"{round(value, digits) + 0:{sign},.{digits}f}".replace("-", "−")
    )


def with_interval(
    estimate: float | None, low: float | None, high: float | None, digits: int = 3
) -> str:
    if low is None or high is None:
        return number(estimate, digits)
    dash = " to " if low < 0 else "–"
    return f"{number(estimate, digits)} ({number(low, digits)}{dash}{number(high, digits)})"


def estimate_of(
    row: dict[str, Any], digits: int = 3, scale: float = 1, keys: tuple[str, str, str] = CRUDE
) -> str:
    estimate, low, high = (row[key] and row[key] * scale for key in keys)
    return with_interval(estimate, low, high, digits)


class Content:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        runs = tables.read(connection, "from results.runs order by run_number desc limit 1")
        if runs.is_empty():
            raise InputError("The warehouse has no complete run yet. Start with `knhanes run`.")
        self.run = runs.row(0, named=True)
        self.settings = json.loads(self.run["settings"])
        # Runs in workspace format 1 have none of these settings, and did as the paper does.
        as_paper = {"survey_weights": 1, "reduce_skew": False, "flag_missing": False}
        self.settings.setdefault("fitting", as_paper)
        self.settings["selection"] = {"vif_drops": "largest", "always": []} | self.settings[
            "selection"
        ]
        self.notes = json.loads(self.run["notes"])
        self.recommended = self.run["recommended_model"], self.run["recommended_variant"]

    def results(self, table: str, **equal: object) -> pl.DataFrame:
        conditions = " and ".join(f"{column} = ?" for column in ["run_id", *equal])
        columns = "* exclude (arrays)" if table == "models" else "*"
        query = f"select {columns} from results.{table} where {conditions}"
        return tables.read(self.connection, query, self.run["run_id"], *equal.values())

    def report(self, table: str) -> pl.DataFrame:
        return tables.read(self.connection, f"from report.{table}")

    def metric(self, key: tuple[str, str], metric: str, rule: str = "none") -> dict[str, Any]:
        missing = dict.fromkeys(CRUDE)
        return self.metrics.get((*key, metric, rule), missing)

    @cached_property
    def metrics(self) -> dict[tuple[str, ...], dict[str, Any]]:
        rows = self.results("metrics").iter_rows(named=True)
        return {(r["model"], r["variant"], r["metric"], r["threshold_rule"]): r for r in rows}

    @cached_property
    def headline(self) -> list[tuple[str, str]]:
        """The main variant's models, the recommended one and the baselines."""
        keys = dict.fromkeys(key[:2] for key in self.metrics)
        return [
            (model, variant)
            for model, variant in keys
            if variant == self.run["main_variant"]
            or model in BASELINES
            or (model, variant) == self.recommended
        ]

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each variable's readable name, with its unit."""
        rows = self.results("variables")["variable", "label", "unit"].iter_rows()
        return {name: f"{label} ({unit})" if unit else label for name, label, unit in rows}

    @property
    def classifiers(self) -> list[str]:
        return self.settings["models"]

    @property
    def is_duplicated(self) -> bool:
        step = self.results("flow", step="duplicated").row(0, named=True)
        return step["rows"] != step["people"]

    @property
    def is_near_chance(self) -> bool:
        """Whether no model behind the ranking of factors is clearly better than a coin."""
        keys = [(model, self.run["main_variant"]) for model in self.classifiers]
        return all((self.metric(key, "auc")["ci_low"] or 0) <= 0.5 for key in keys)

    @property
    def warnings(self) -> list[str]:
        return [SYNTHETIC] * self.run["is_synthetic"] + list(filter(None, [self.run["caveat"]]))

"""The R script: what the study asked, and the figures that the warehouse holds for it."""

import json
from typing import Any

import jinja2
import polars as pl

from flows.pipeline.cohort import Cohort
from flows.pipeline.description import references_of, standard_population
from flows.report.content import Content
from flows.study.exposure import USUAL_GROUPS
from flows.study.settings import Study

ODDS = ["odds_ratio", "std_error", "ci_low", "ci_high", "p_value"]


def in_r(value: object) -> str:
    """Users' text only ever becomes a string, with all but plain ASCII escaped."""
    if isinstance(value, pl.DataFrame):
        columns = ",\n  ".join(f"{c.name} = {in_r(c.to_list())}" for c in value)
        return f"data.frame(\n  {columns}\n)" if len(value) else "NULL"
    if isinstance(value, dict):
        return (
            "list(\n  "
            + ",\n  ".join(f"{key} = {in_r(item)}" for key, item in value.items())
            + "\n)"
        )
    if isinstance(value, list | tuple):
        is_nested = any(isinstance(item, list) for item in value)
        return f"{'list' if is_nested else 'c'}({', '.join(map(in_r, value))})"
    if isinstance(value, str):
        plain = (
            c if c.isascii() and c.isprintable() and c not in '"\\' else f"\\U{{{ord(c):x}}}"
            for c in value
        )
        return f'"{"".join(plain)}"'
    return "NA" if value is None else json.dumps(value).upper()


def renamed(rows: pl.DataFrame, column: str, names: dict[str, str]) -> pl.DataFrame:
    return rows.with_columns(pl.col(column).replace(names))


def of_exposure(content: Content, names: dict[str, str]) -> dict[str, Any]:
    done, asked = content.steps["associations"], content.settings["exposure"]
    covariates = {name for adjusted in asked["adjust"] for name in adjusted}
    by_level = [
        n for n in sorted(covariates) if content.variables[n]["kind"] in ("ordinal", "categorical")
    ]

    def figures(odds: str, tests: str) -> dict[str, pl.DataFrame]:
        rows = content.results(odds).drop_nulls("std_error")
        tested = content.results(tests).drop_nulls("p_value")
        return {
            "odds": renamed(
                rows["adjustment", "level", "subgroup", "subgroup_level", *ODDS], "subgroup", names
            ),
            "tests": renamed(
                tested["adjustment", "test", "subgroup", "f_statistic", "p_value"],
                "subgroup",
                names,
            ),
        }

    curve = content.results("exposure_curve")["value", "odds_ratio", "std_error"].gather_every(10)
    return {
        "exposure": {
            "name": names[done["variable"]],
            "kind": content.variables[done["variable"]]["kind"],
            "per": asked["per"],
            "quantiles": (asked["groups"] or USUAL_GROUPS) if done["is_by_quantile"] else None,
            "cuts": asked["groups"] if isinstance(asked["groups"], list) else [],
            "within": [names[asked["within"]]] if asked["within"] else [],
            "reference": done["reference"],
            "adjust": [[names[name] for name in adjusted] for adjusted in asked["adjust"]],
            "by_level": [names[name] for name in by_level],
            "is_imputed": bool(done["imputations"]),
        },
        "complete": figures("complete_case_associations", "complete_case_tests"),
        "imputed": figures("associations", "association_tests") if done["imputations"] else None,
        "curve": curve,
    }


def of_predictors(content: Content, cohort: Cohort, names: dict[str, str]) -> dict[str, Any]:
    """The model with ordinal variables as trends. After imputation, it is fitted again without."""
    done, rows = content.steps["odds ratios"], content.results("odds_ratios")
    if done["imputations"]:
        from ml.survey.odds import odds_ratios

        kinds = {name: cohort.kinds[name] for name in done["required"]}
        eligible = cohort.people(cohort.eligible_rows)
        found = odds_ratios(eligible, cohort.strata, kinds, references_of(cohort), impute=False)
        done = {
            fact: json.loads(value) for fact, value in found["steps"]["fact", "value"].iter_rows()
        }
        rows = found["odds_ratios"]
    if not done["variables"]:
        return {}
    categorical = [name for name in done["variables"] if cohort.kinds[name] == "categorical"]
    rows = rows.filter(pl.col("level").is_null() | pl.col("variable").is_in(categorical))
    rows = rows.drop_nulls("std_error")["variable", "level", "reference", "per_units", *ODDS]
    model = {
        key: [names[name] for name in listed]
        for key, listed in (
            ("required", done["required"]),
            ("names", done["variables"]),
            ("by_level", categorical),
        )
    }
    model["corrects_leverage"] = done["main_corrects_leverage"]
    return {"predictors": model, "predictor_odds": renamed(rows, "variable", names)}


def figures_of(content: Content, names: dict[str, str]) -> dict[str, Any]:
    columns = ["estimate", "std_error", "ci_low", "ci_high", "kdca_2005", "kdca_2005_std_error"]
    found: dict[str, Any] = {"prevalence": content.results("prevalence", domain="all")[columns]}
    if not content.steps:
        return found
    settings = {key: value for key, value in content.settings.items() if key != "models"}
    cohort = Cohort.read(content.connection, Study.model_validate(settings))
    standard = standard_population(cohort)
    found["standard"] = pl.DataFrame(
        {"first_age": list(standard), "people": list(standard.values())}
    )
    found |= of_exposure(content, names) if content.has_exposure else {}
    return found | (
        of_predictors(content, cohort, names) if content.fact("odds ratios", "required") else {}
    )


def script(title: str, files: dict[str, str], figures: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("flows.export", "."), keep_trailing_newline=True
    )
    environment.filters["r"] = lambda value: "NULL" if value is None else in_r(value)
    return environment.get_template("reproduce.R").render(
        title=title, files=files, given=figures.get
    )

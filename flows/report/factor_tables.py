"""Tables about the variables: importance, odds ratios and selection."""

import re

import polars as pl

from flows.report.content import Content, Row
from flows.report.exhibit import INDENT, Table
from flows.report.words import (
    VARIANTS,
    amount,
    capital,
    estimate_of,
    model_label,
    number,
    p_value,
    sentences,
    when,
    with_limits,
)
from flows.text import counted, listed
from ml.selection.stage import FORCED, KEPT_ANYWAY

SHOWN = 15
FOOTNOTES = "abcdefghijklmnopqrstuvwxyz"


def about_importance(content: Content) -> str:
    refits, reason = content.factors["refits"][0], content.fact("refit", "left_out")
    return sentences(
        f"Importance is a variable's share of the {content.weighted}mean absolute SHAP values.",
        f"Intervals come from {refits} refits on random halves of the training {content.units}."
        if refits
        else f"There are no intervals{when(reason, f', as {reason}')}.",
    )


def factors(content: Content, title: str, rows: pl.DataFrame) -> Table:
    has_refits = bool(rows["refits"][0])
    limits = when(has_refits, " (95% CI)")
    header = ["Variable", "With a higher value or a yes", f"Rank{limits}", f"Importance, %{limits}"]
    cells = [
        [
            r["label"],
            capital(r["finding"]),
            with_limits(r, "rank", 0),
            with_limits(r, "share", 1, 100),
        ]
        + ([number(100 * r["kept_share"], 0)] if has_refits else [])
        for r in rows.to_dicts()
    ]
    return Table(
        title,
        header + (["Selected, % of refits"] if has_refits else []),
        cells,
        sentences(
            about_importance(content),
            when(has_refits, "Selection is by VIF and Boruta, and has less power in a half."),
            "Directions are associations given the other variables, and not causes.",
            when(
                "no single direction" in rows["finding"],
                "No single direction: the model's curve both rises and falls.",
            ),
            when(
                "conflicting evidence" in rows["finding"],
                "The evidence conflicts where the model and the adjusted odds ratio disagree.",
            ),
        ),
        text_columns=2,
    )


def top_factors(content: Content) -> Table | None:
    if not (count := len(content.factors)):
        return None
    which = f"The {SHOWN} most important of the {count}" if count > SHOWN else "Importance of the"
    return factors(
        content, f"{which} variables in the recommended model", content.factors.head(SHOWN)
    )


def all_factors(content: Content) -> Table | None:
    title = "Importance of every variable in the recommended model"
    return factors(content, title, content.factors) if len(content.factors) > SHOWN else None


def step(per_units: float, unit: str | None) -> str:
    """Such as "per 10 years". A unit of 10,000 KRW is multiplied out."""
    if scaled := re.fullmatch(r"(\d[\d,]*) (.+)", unit or ""):
        per_units, unit = per_units * int(scaled[1].replace(",", "")), scaled[2]
    if unit == "%":
        unit = "percentage point" + when(per_units != 1, "s")
    if unit and unit.startswith("per "):
        return f"for {amount(per_units)} more {unit}"
    if per_units == 1 and unit in ("years", "hours"):
        return f"per {unit[:-1]}"
    return f"per {amount(per_units)} {unit or 'unit' + when(per_units != 1, 's')}"


def odds_ratios(content: Content) -> Table | None:
    if not (done := content.steps.get("odds ratios")):
        return None
    source = content.results("odds_ratios")
    marks = dict(
        zip(source["note"].drop_nulls().unique(maintain_order=True), FOOTNOTES, strict=False)
    )

    def cells(row: Row) -> list[str]:
        ratio = estimate_of(row, 2, keys=("odds_ratio", "ci_low", "ci_high"))
        return [ratio + when(row["note"], f" [{marks.get(row['note'])}]"), p_value(row["p_value"])]

    rows = []
    for name in content.factors["variable"]:
        variable, own = content.variables[name], source.filter(variable=name)
        label, slopes = variable["label"], own.filter(pl.col("level").is_null()).to_dicts()
        if not (levels := own.drop_nulls("level").to_dicts()):
            per = slopes[0]["per_units"]
            if per and variable["kind"] == "continuous":
                label += f", {step(per, variable['unit'] or when(name == 'age', 'years'))}"
            rows.append([label, *cells(slopes[0])])
            continue
        by_level = {row["level"]: cells(row) for row in levels}
        by_level[levels[0]["reference"]] = ["1 (reference)", ""]
        rows.append([label, "", ""])
        rows += [[INDENT + content.value_in_words(name, v), *by_level[v]] for v in sorted(by_level)]
        rows += [[f"{INDENT}Trend, per step", *cells(row)] for row in slopes]
    gaps = (
        f"Missing values were imputed {done['imputations']} times."
        if done["imputations"]
        else (
            when(
                done["incomplete"],
                f"{counted(done['incomplete'], 'person')} with gaps were left out.",
            )
        )
    )
    return Table(
        "Adjusted odds ratios",
        ["Variable", "Odds ratio (95% CI)", "p"],
        rows,
        sentences(
            when(
                done["variables"],
                f"From a {content.weighted}logistic regression of {done['people']:,} people "
                f"({done['cases']:,} cases), with each variable adjusted for all the others that "
                "are "
                f"not marked as left out. A yes/no variable compares yes with no. {gaps}".strip(),
            ),
            *(f"[{mark}] {capital(note)}." for note, mark in marks.items()),
        ),
    )


def coefficients(content: Content) -> Table | None:
    if (source := content.results("coefficients")).is_empty():
        return None
    rows = [["Intercept", number(source.filter(pl.col("variable").is_null())["log_odds"].item())]]
    for own in source.drop_nulls("variable").partition_by("variable"):
        name = own["variable"][0]
        terms = (
            f"{content.value_in_words(name, value)}: {number(added, 3, '+')}"
            for value, added in own["value", "log_odds"].iter_rows()
        )
        rows.append([content.labels[name], "; ".join(terms)])
    return Table(
        "Coefficients of the spline logistic model",
        ["Variable", "Value: what it adds to the log odds"],
        rows,
        "Add the intercept and one term for each variable to get the log odds of being a case. "
        "A measurement is listed at percentiles from the 1st to the 99th: interpolate between "
        "them.",
        text_columns=2,
    )


def selection(content: Content) -> Table:
    def verdict(row: Row) -> str:
        near = when(row["is_borderline"], " (near the cut)")
        if row["dropped_by"] == "availability":
            return f"Left out: {row['detail']}"
        if row["dropped_by"] == "vif":
            partners = (row["detail"] or "").removeprefix("collinear with ").split(", ")
            named = listed(content.variables.get(n, {"label": n})["label"] for n in partners)
            return "Dropped by VIF" + when(named, f": collinear with {named}")
        if row["dropped_by"]:
            return f"Not confirmed{near}"
        kept = {KEPT_ANYWAY: "Not confirmed; used because none was", FORCED: "Kept by the study"}
        return kept.get(row["detail"], f"Confirmed{near}")

    rows = [
        [
            content.variables[r["variable"]]["label"],
            verdict(r),
            number(r["vif"], 2) if (r["vif"] or 0) < 1000 else ">1,000",
            f"{r['hits']} of {r['trials']}" if r["trials"] else "–",
        ]
        for r in content.results("selection").to_dicts()
    ]
    return Table(
        "Variable selection among the training people",
        ["Variable", "Verdict", "VIF", "Boruta hits"],
        rows,
        "A hit is a trial in which the variable mattered more than every shuffled copy. A variable "
        "that is not confirmed has not been shown to be unrelated. One with a low VIF can be "
        "dropped for inflating that of a more useful one.",
        text_columns=2,
    )


def table_3(content: Content) -> Table:
    main, source = VARIANTS[content.run["main_variant"]], content.report("table_3")
    columns = {m: f"{model_label(m)} ({main})" for m in content.classifiers}
    columns |= {f"average_{v}": f"Average ({VARIANTS[v]})" for v in content.settings["variants"]}
    shares = source.select("label", *(pl.col(c) / pl.sum(c) * 100 for c in columns)).fill_nan(None)
    return Table(
        "Importance in each classifier and variant, %",
        ["Variable", *columns.values()],
        [[label, *(number(share, 1) for share in row)] for label, *row in shares.iter_rows()],
        "Each variable's share of the mean absolute SHAP values. Shares are shown because "
        "balancing enlarges a model's output, and with it every SHAP value. Average is over the "
        "classifiers. A dash marks a variable that a model lacks.",
    )


def table_4(content: Content) -> Table:
    main = VARIANTS[content.run["main_variant"]]
    columns = {"recommended": content.name_of(content.recommended)}
    columns |= {m: f"{model_label(m)} ({main})" for m in content.classifiers}
    return Table(
        "Direction of each association, by model",
        ["Variable", *columns.values()],
        [
            [r["label"], *(number(r[model], 2, "+") for model in columns)]
            for r in content.report("table_4").to_dicts()
        ],
        "Correlation between a variable and its SHAP value. A dash marks unordered categories, or "
        "a variable that a model lacks or ignores.",
    )

"""The report's tables as formatted text, shared by the page, Word and Excel."""

import json
from dataclasses import dataclass

import polars as pl

from flows.report.content import (
    STANDARDISED,
    VARIANT_KEY,
    VARIANTS,
    Content,
    estimate_of,
    model_label,
    model_name,
    number,
    with_interval,
)
from ml.selection.stage import KEPT_ANYWAY

DOMAINS = {"all": "Everyone", "year": "Year", "sex": "Sex", "age_band": "Age", "income": "Income"}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    text_columns: int = 1  # the rest hold figures


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value)


def with_limits(row: dict, name: str, digits: int = 3) -> str:
    return with_interval(row[name], row[f"{name}_low"], row[f"{name}_high"], digits)


def table_1(content: Content) -> Table:
    def cell(row: dict, side: str) -> str:
        if row["kind"] == "continuous":
            return f"{number(row[f'{side}_estimate'], 2)} ({number(row[f'{side}_std_dev'], 2)})"
        return f"{row[f'{side}_people']:,} ({row[f'{side}_estimate']:.1%})"

    rows, source = [], content.report("table_1")
    for (variable,), group in source.group_by("variable", maintain_order=True):
        first = group.row(0, named=True)
        name = content.labels[str(variable)] + " *" * first["is_kept"]
        tests = [number(first["standardised_difference"], 2), p_value(first["p_value"])]
        if first["kind"] in ("binary", "continuous"):
            rows.append([name, cell(first, "non_case"), cell(first, "case"), *tests])
            continue
        rows.append([name, "", "", *tests])
        rows += [
            [f"\u2003{r['level_label']}", cell(r, "non_case"), cell(r, "case"), "", ""]
            for r in group.to_dicts()
        ]
    run, is_by_row = content.run, content.settings["split"]["method"] == "rows"
    sizes = (
        ["", ""]
        if is_by_row
        else [f" (n = {n:,})" for n in (run["eligible"] - run["cases"], run["cases"])]
    )
    counts = "duplicated rows (%)" if is_by_row else "people (weighted %)"
    return Table(
        "Table 1. Characteristics of eligible people",
        ["Variable", f"Non-cases{sizes[0]}", f"Cases{sizes[1]}", "Std. difference", "p"],
        rows,
        f"Weighted mean (SD), or {counts}, among those with a value. * Kept by variable selection. "
        f"Tests: {', '.join(source['test'].unique().sort())}.",
    )


def table_2(content: Content) -> Table:
    rows = [
        [
            model_name(r["model"], r["variant"]) + " †" * r["is_recommended"],
            number(r["threshold"]) if r["threshold_rule"] == "g_mean" else "0.5",
            *(with_limits(r, name) for name in ("auc", "g_mean", "sensitivity", "specificity")),
        ]
        for r in content.report("table_2").to_dicts()
    ]
    chosen_on = {"folds": "out-of-fold predictions", "test": "the test set"}[
        content.settings["evaluation"]["threshold_from"]
    ]
    return Table(
        "Table 2. Performance on the test set",
        ["Model", "Threshold", "AUC", "G-mean", "Sensitivity", "Specificity"],
        rows,
        "Estimate (95% CI). Thresholds apply to the model's output: first the one that maximises "
        f"the G-mean on {chosen_on}, then 0.5. {VARIANT_KEY} † Recommended.",
    )


def table_3(content: Content) -> Table:
    main = VARIANTS[content.run["main_variant"]]
    columns = {m: f"{model_label(m)} ({main})" for m in content.classifiers}
    columns |= {f"average_{v}": f"Average ({VARIANTS[v]})" for v in content.settings["variants"]}
    rows = [
        [r["label"], *(number(r[c]) for c in columns), with_limits(r, "rank", 0)]
        for r in content.report("table_3").to_dicts()
    ]
    return Table(
        "Table 3. Importance of each variable",
        ["Variable", *columns.values(), "Rank (95% CI)"],
        rows,
        "Mean absolute SHAP value, on the scale of the model's output. – Not in that model. "
        f"{VARIANT_KEY} The interval reflects who was explained, and not refitting.",
    )


def table_4(content: Content) -> Table:
    def step(row: dict) -> str:
        if row["kind"] != "continuous":
            return "yes vs no" if row["kind"] == "binary" else "one level"
        unit = row["unit"] or ""
        return (
            f"{row['per_units']:,.4g} {'× ' * unit[:1].isdigit()}{unit}".rstrip()
            if row["per_units"]
            else "–"
        )

    def by_level(variable: str) -> list[list[str]]:
        odds = {r["level"]: r for r in content.results("odds_ratios", variable=variable).to_dicts()}
        names = dict(content.results("levels", variable=variable)["value", "label"].iter_rows())
        shown = ("odds_ratio", "ci_low", "ci_high")
        seen = content.results("characteristics", variable=variable)["level"]
        reference = " or ".join(names[level] for level in seen if level not in odds)
        return [
            [names[level], estimate_of(row, 2, keys=shown), f"vs {reference}"]
            for level, row in odds.items()
        ]

    models = content.classifiers
    rows = []
    for r in content.report("table_4").to_dicts():
        signs = [number(r[m], 2, "+") for m in models]
        if r["kind"] == "categorical":
            rows.append([r["label"], *signs, "", ""])
            rows += [
                [f"\u2003{n}", *[""] * len(models), *rest] for n, *rest in by_level(r["variable"])
            ]
        else:
            rows.append([r["label"], *signs, with_limits(r, "odds_ratio", 2), step(r)])
    return Table(
        "Table 4. Direction of each association",
        ["Variable", *(model_label(m) for m in models), "Adjusted odds ratio (95% CI)", "Per"],
        rows,
        "Correlation between each variable and its SHAP value. Odds ratios are from a "
        "survey-weighted logistic regression on all variables that passed VIF; for a "
        "measurement, per standard deviation.",
    )


def probabilities(content: Content) -> Table:
    shown = {
        ("calibration_intercept", "none"): ("Calibration intercept", 2),
        ("calibration_slope", "none"): ("Calibration slope", 2),
        ("brier", "none"): ("Brier score", 3),
        ("pr_auc", "none"): ("Area under PR curve", 2),
        ("ppv", "g_mean"): ("PPV", 2),
        ("npv", "g_mean"): ("NPV", 3),
    }
    rows = [
        [
            model_name(*key),
            *(
                estimate_of(content.metric(key, *metric), digits)
                for metric, (_, digits) in shown.items()
            ),
        ]
        for key in content.headline
        if key[0] != "framingham"
    ]
    note = (
        "Estimate (95% CI). Ideal calibration is intercept 0 and slope 1. PPV and NPV are at the "
        "G-mean threshold."
    )
    return Table(
        "Table 5. Calibration and predictive values",
        ["Model", *(n for n, _ in shown.values())],
        rows,
        note,
    )


def against_baselines(content: Content) -> Table:
    found = {
        (r["model"], r["variant"], r["versus_model"]): r
        for r in content.results("comparisons").to_dicts()
    }
    baselines = [b for b in content.settings["baselines"] if any(key[2] == b for key in found)]
    rows = [
        [
            model_name(*key),
            *(estimate_of(found[*key, b]) if (*key, b) in found else "–" for b in baselines),
        ]
        for key in content.headline
        if any((*key, b) in found for b in baselines)
    ]
    note = "Paired difference in test AUC (95% CI)."
    note += " Framingham is compared among people aged 30–74 who have all its inputs." * (
        "framingham" in baselines
    )
    return Table(
        "Table 6. Gain over the baselines",
        ["Model", *(f"vs {model_label(b)}" for b in baselines)],
        rows,
        note,
    )


def prevalence(content: Content) -> Table:
    rows = [
        [
            DOMAINS[r["domain"]] + f": {r['level']}" * (r["domain"] != "all"),
            f"{r['people']:,}",
            f"{r['cases']:,}",
            estimate_of(r, 2, 100),
            estimate_of(r, 2, 100, STANDARDISED),
        ]
        for r in content.results("prevalence").to_dicts()
    ]
    header = ["Group", "People", "Cases", "Crude, % (95% CI)", "Age-standardised, % (95% CI)"]
    return Table(
        "Table 7. Prevalence",
        header,
        rows,
        "Standardised to the age bands of the pooled study population.",
    )


def selection(content: Content) -> Table:
    def verdict(row: dict) -> str:
        reason = {"vif": "dropped by VIF", "boruta": "dropped by Boruta", None: "kept"}
        text = reason.get(row["dropped_by"], "left out")
        if row["detail"] and row["detail"] != KEPT_ANYWAY:
            return f"{text}: {row['detail']}"
        return text + " (near the cut)" * bool(row["is_borderline"])

    rows = [
        [
            content.labels[r["variable"]],
            verdict(r),
            number(r["vif"], 2),
            f"{r['hits']} of {r['trials']}" if r["trials"] else "–",
            p_value(r["p_value"]),
        ]
        for r in content.results("selection").to_dicts()
    ]
    return Table(
        "Table 8. Variable selection",
        ["Variable", "Verdict", "VIF", "Boruta hits", "p"],
        rows,
        text_columns=2,
    )


def hyperparameters(content: Content) -> Table:
    rows = [
        [
            model_name(r["model"], r["variant"]),
            ", ".join(f"{k} = {v}" for k, v in json.loads(r["parameters"]).items()),
            number(r["cv_auc"]),
        ]
        for r in content.results("models").to_dicts()
    ]
    return Table(
        "Table 9. Chosen hyperparameters",
        ["Model", "Hyperparameters", "Cross-validated AUC"],
        rows,
        text_columns=2,
    )


def against_paper(content: Content) -> Table:
    published = content.report("paper_comparison").filter(variant="selected_balanced")
    performance = published.filter(pl.col("threshold_rule") != "half", paper_table=2).to_dicts()
    importance = (
        published.filter(paper_table=3, model="average")
        .sort("paper", "variable", descending=True)
        .head(10)
        .to_dicts()
    )
    names = {
        "auc": "AUC",
        "g_mean": "G-mean",
        "sensitivity": "sensitivity",
        "specificity": "specificity",
    }
    labelled = [(f"{model_label(r['model'])}: {names[r['metric']]}", r) for r in performance]
    labelled += [
        (f"Mean |SHAP|: {content.labels.get(r['variable'], r['variable'])}", r) for r in importance
    ]
    return Table(
        "Table 10. This run beside the paper",
        ["Figure (S+B)", "Oh et al. 2022", "This run"],
        [[label, with_limits(r, "paper"), with_limits(r, "this_run")] for label, r in labelled],
        "Only the study `paper` on KDCA's full files of 2007–2018 is an attempt to reproduce the "
        "paper.",
    )


TABLES = {
    table.__name__: table
    for table in (
        table_1,
        table_2,
        table_3,
        table_4,
        probabilities,
        against_baselines,
        prevalence,
        selection,
        hyperparameters,
        against_paper,
    )
}


def all_tables(content: Content) -> dict[str, Table]:
    return {name: table for name, make in TABLES.items() if (table := make(content)).rows}

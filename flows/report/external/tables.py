"""Tables about an external validation."""

import polars as pl

from flows.report.exhibit import Table
from flows.report.external.results import Validation
from flows.report.external.text import about_lacking
from flows.report.performance_tables import IDEAL, MEASURES, about_estimates, of_recommended
from flows.report.words import DOMAINS, amount, estimate_of, number, sentences, with_interval
from ml.evaluation.stage import MIN_OF_EACH

MEANS = {
    "prevalence": ("Observed share of cases, %", 1, 100),
    "mean_probability": ("Mean predicted probability, %", 1, 100),
    "net_benefit": ("Net benefit per 100 people", 2, 100),
}
METHODS = {"none": "As it is", "intercept": "New intercept", "line": "New intercept and slope"}


def performance(one: Validation) -> Table:
    table, keys = of_recommended(one, one.test), one.compared
    rows = [
        [name, *(estimate_of(one.test.metric(key, metric), digits, scale) for key in keys)]
        for metric, (name, digits, scale) in MEANS.items()
    ]
    note = sentences(
        f"The models were trained on {one.trained_on}.", table.note, about_lacking(one)
    )
    return Table(table.title, table.header, table.rows + rows, note)


def subgroups(one: Validation) -> Table:
    shown = ("auc", "calibration_intercept", "calibration_slope", "sensitivity", "specificity")
    source = one.test.subgroups.filter(pl.col("people") < one.row["people"])
    rows = []
    for group in source.partition_by("domain", "level"):
        found = {row["metric"]: row for row in group.to_dicts()}
        first = found["auc"]
        rows.append(
            [
                f"{DOMAINS[first['domain']]}: {first['level']} ({first['cases']:,})",
                *(estimate_of(found[name], *MEASURES[name][1:]) for name in shown),
            ]
        )
    return Table(
        "External validation by subgroup",
        ["Group (cases)", *(MEASURES[name][0] for name in shown)],
        rows,
        sentences(
            about_estimates(one, one.test),
            IDEAL,
            f"Groups with under {MIN_OF_EACH} cases or non-cases are not shown.",
        ),
    )


def recalibration(one: Validation) -> Table:
    methods = [rows.to_dicts() for rows in one.external("recalibration").partition_by("method")]
    shown = {name: MEASURES[name] for name in ("brier", "sensitivity", "specificity", "ppv")}
    shown |= {name: MEANS[name] for name in ("mean_probability", "net_benefit")}
    rows = [
        [key.title(), *(number(m[0][key], 2) for m in methods)] for key in ("intercept", "slope")
    ]
    rows += [
        [
            name,
            *(estimate_of(r, digits, scale) for m in methods for r in m if r["metric"] == metric),
        ]
        for metric, (name, digits, scale) in shown.items()
    ]
    return Table(
        "What recalibration would give in the external data",
        ["Measure", *(METHODS[method[0]["method"]] for method in methods)],
        rows,
        sentences(
            about_estimates(one, one.test),
            "The new log odds are the intercept plus the slope times the model's. Each line was "
            f"judged on {one.units} that it was not fitted to, at the model's own threshold "
            "probability. Recalibration does not improve the ranking.",
        ),
    )


def shift(one: Validation) -> Table:
    rows, size = [], pl.col("standardised_difference").abs()
    for r in one.external("shift").sort(size, descending=True, maintain_order=True).to_dicts():
        name, is_level = r["variable"], r["level"] is not None
        label = one.labels[name] + (f": {one.value_in_words(name, r['level'])}" if is_level else "")
        scale = 100 if is_level or one.variables[name]["kind"] == "binary" else 1
        digits = 1 if scale * abs(r["training_mean"] or 0) >= 10 or scale > 1 else 2
        old, *new = (
            r[k] and scale * r[k] for k in ("training_mean", "estimate", "ci_low", "ci_high")
        )
        rows.append(
            [
                f"{label}, %" if scale > 1 else label,
                number(old, digits),
                "Lacking" if new[0] is None else with_interval(new[0], new[1], new[2], digits),
                number(r["standardised_difference"], 2),
                " / ".join(amount(round(100 * r[f"{k}missing_share"])) for k in ("training_", "")),
                number(100 * r["outside_range_share"], 1),
            ]
        )
    return Table(
        "The external people beside the training people",
        [
            "Variable",
            "Training",
            "External (95% CI)",
            "Standardised difference",
            "Missing, %: training / external",
            "Outside the training range, %",
        ],
        rows,
        "Means or percentages among those with a value, from the largest difference down. Each "
        "side has its own weights, if any.",
    )

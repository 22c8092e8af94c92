"""An external validation in words: for the findings, the methods and the terminal."""

import textwrap
from typing import Any

import polars as pl

from flows.report.external.results import Validation
from flows.report.words import estimate_of, number, sentences, when
from flows.text import listed

ENOUGH_CASES = 100
NOTABLE_SHARE = 0.05  # outside the training range
ROW = "{:<23}{:<23}{:<23}{}"


def subject(one: Validation) -> str:
    return ("The last run's " if one.is_of_earlier_run else "The ") + one.model_in_words


def about_lacking(one: Validation) -> str:
    return when(
        one.lacking,
        f"The external data lack {listed(one.lacking)}, wholly or in some year. There, anyone "
        "without a value was given the typical one of the training people.",
    )


def cautions(one: Validation) -> list[str]:
    outside = one.external("shift").unique("variable", maintain_order=True)
    outside = outside.filter(pl.col("outside_range_share") > NOTABLE_SHARE)
    named = [f"{r['variable']} ({r['outside_range_share']:.0%})" for r in outside.to_dicts()]
    said = [
        about_lacking(one),
        when(named, f"Many people are outside the training range in {listed(named)}."),
        when(
            one.row["cases"] < ENOUGH_CASES,
            f"With under {ENOUGH_CASES} cases, the validation is imprecise.",
        ),
        when(
            one.metric("prevalence")["ci_low"] is None,
            "There are too few PSUs beyond one to a stratum for any interval.",
        ),
    ]
    return list(filter(None, said))


def opening(one: Validation) -> str:
    return (
        f"{subject(one)}, trained on {one.trained_on}, was applied unchanged to "
        f"{one.row['people']:,} {one.who} of {one.source}, of whom {one.row['cases']:,} were cases."
    )


def in_the_large(one: Validation) -> str:
    expected, observed = (one.metric(name) for name in ("mean_probability", "prevalence"))
    return (
        f"It predicted {number(100 * expected['estimate'], 1)} cases in every 100, and there were "
        f"{estimate_of(observed, 1, 100)}."
    )


def finding(one: Validation) -> str:
    return sentences(
        opening(one),
        f"Its AUC was {estimate_of(one.metric('auc'))}, and its calibration slope "
        f"{estimate_of(one.metric('calibration_slope'), 2)}.",
        in_the_large(one),
        *cautions(one),
    )


def methods(one: Validation) -> str:
    return sentences(
        opening(one),
        "None was recognised as a training person, and the threshold was not chosen again.",
        one.weighting,
        f"Intervals came from a bootstrap of {one.units}"
        f"{when(one.design_columns['stratum'], ' within strata')}.",
        "We compared each predictor with the training data by its standardised difference, and "
        "judged a new intercept, and a new intercept and slope, by cross-validation.",
        about_lacking(one),
        *one.notes,
    )


def shift_in_words(one: Validation, row: dict[str, Any]) -> str:
    name, level = row["variable"], row["level"]
    of_level = "" if level is None else f" ({one.value_in_words(name, level)})"
    return f"{name}{of_level} {row['standardised_difference']:+.2f}"


def summary(one: Validation) -> str:
    shown = (("auc", 3), ("calibration_slope", 2), ("calibration_intercept", 2))
    table = [ROW.format("Model", "AUC (95% CI)", "Calibration slope", "Calibration intercept")]
    table += [
        ROW.format(one.name_of(key), *(estimate_of(one.test.metric(key, m), d) for m, d in shown))
        for key in one.compared
    ]
    brier = dict(one.external("recalibration").filter(metric="brier")["method", "estimate"].rows())
    shift = one.external("shift").drop_nulls("standardised_difference")
    shift = shift.sort(pl.col("standardised_difference").abs(), descending=True)
    largest = shift.unique("variable", keep="first", maintain_order=True).head(5).to_dicts()
    shifts = ", ".join(shift_in_words(one, row) for row in largest)
    lines = [
        *one.warnings,
        f"Validation {one.id}: {one.run['outcome_label']}",
        sentences(opening(one), one.weighting),
        "",
        *table,
        when(("framingham", "plain") in one.compared, "Framingham ranks only some of the people."),
        in_the_large(one),
        f"Brier score: {number(brier['none'], 4)}. With a new intercept and slope, "
        f"cross-validated, it would be {number(brier.get('line'), 4)}.",
        f"Largest shifts, in standard deviations: {shifts or 'none'}.",
        *cautions(one),
        *(f"Note: {note}" for note in one.notes),
        "Every figure is in results.external_metrics and the other results.external_ tables.",
    ]
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in lines)

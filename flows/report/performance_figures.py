"""Figures about how well the recommended model does, beside the baselines."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from flows.report.content import Content
from flows.report.performance_tables import FRAMINGHAM, about_combined
from flows.report.style import BLUE, GREY, Sketch, canvas, look_of
from flows.report.words import DOMAINS, estimate_of, sentences, when
from ml.evaluation.stage import MIN_OF_EACH
from ml.fitted import Key


def curve(content: Content, key: Key, name: str) -> np.ndarray:
    """Four rows: x, y and y's limits."""
    rows = content.headline.curves.filter(model=key[0], variant=key[1], curve=name)
    return rows["x", "estimate", "ci_low", "ci_high"].to_numpy().T


def draw_curves(content: Content, axes: Axes, name: str, labels: dict[Key, str]) -> str:
    """Only the recommended model gets a band, since several would merge. Returns its note."""
    for key, label in labels.items():
        (x, y, low, high), (colour, dashes, _) = curve(content, key, name), look_of(key[0])
        is_main = key == content.recommended
        axes.plot(x, y, color=colour, ls=dashes, lw=1.8 if is_main else 1.1, label=label)
        if is_main:
            axes.fill_between(x, low, high, color=colour, alpha=0.18, lw=0)
    has_band = np.isfinite(curve(content, content.recommended, name)[2]).any()
    return when(has_band, f"The band is the {content.model_in_words}'s pointwise 95% CI.")


def roc_curves(content: Content) -> Sketch:
    figure, results = canvas(4.1), content.headline
    axes = figure.subplots()
    labels = {
        key: f"{content.name_of(key)}: {estimate_of(results.metric(key, 'auc'), 2)}"
        for key in content.compared
    }
    band = draw_curves(content, axes, "roc", labels)
    axes.plot([0, 1], [0, 1], color="#CCCCCC", lw=0.7, zorder=0)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01))
    axes.legend(loc="lower right", title="AUC" + when(band, " (95% CI)"), alignment="left")
    note = sentences(
        band, about_combined(content), when(("framingham", "plain") in labels, FRAMINGHAM)
    )
    return Sketch(figure, f"Receiver operating characteristic curves in {results.where}", note)


def calibration(content: Content) -> Sketch:
    figure = canvas(4.1)
    axes, (x, y, low, high) = (
        figure.subplots(),
        100 * curve(content, content.recommended, "calibration"),
    )
    axes.errorbar(x, y, np.abs([y - low, high - y]), fmt="o", color=BLUE, ms=3, lw=0.9, capsize=2)
    top = 1.05 * np.nanmax([x, y, high])
    axes.plot([0, top], [0, top], color="#BBBBBB", lw=0.8, zorder=0)
    axes.set(xlabel="Predicted probability (%)", ylabel="Observed share of cases (%)")
    axes.set(xlim=(-0.02 * top, top), ylim=(-0.02 * top, top))
    return Sketch(
        figure,
        f"Calibration of the {content.model_in_words} in {content.headline.where}",
        sentences(
            "Each point is a tenth of the people, by predicted probability. On the diagonal, "
            "predictions are right on average.",
            when(np.isfinite(low).any(), "Whiskers are 95% CIs."),
        ),
    )


def decision_curves(content: Content) -> Sketch:
    figure = canvas(3.6)
    axes = figure.subplots()
    labels = {key: content.name_of(key) for key in content.compared if key[0] != "framingham"}
    band = draw_curves(content, axes, "net_benefit", labels)
    cuts, benefit, *_ = curve(content, content.recommended, "net_benefit_of_all")
    axes.plot(cuts, benefit, color="#BBBBBB", label="Flag everyone")
    axes.axhline(0, color="black", lw=0.5, label="Flag nobody")
    peak = max(benefit[0], 0.001)
    axes.set(xlabel="Threshold probability", ylabel="Net benefit")
    axes.set(xlim=(0, None), ylim=(-0.25 * peak, 1.2 * peak))
    axes.legend(loc="upper right")
    note = sentences(
        "Net benefit is true positives per person, less false positives weighted by the odds of "
        "the threshold.",
        band,
        about_combined(content),
    )
    return Sketch(figure, f"Decision curves in {content.headline.where}", note)


def subgroups(content: Content) -> Sketch | None:
    results, (model, variant) = content.headline, content.recommended
    rows = results.subgroups.filter(model=model, variant=variant, metric="auc")
    everyone = results.metric(content.recommended, "auc")
    if len(rows := rows.filter(pl.col("people").ne_missing(everyone["people"]))) < 2:
        return None
    figure = canvas(0.21 * len(rows) + 1.1)
    axes = figure.subplots()
    middle, low, high = rows["estimate", "ci_low", "ci_high"].to_numpy().T
    place = np.arange(len(rows)) + 0.6 * rows["domain"].rle_id().to_numpy()
    axes.hlines(place, low, high, color=BLUE)
    axes.plot(middle, place, "o", color=BLUE)
    axes.axvline(everyone["estimate"], color=GREY, ls="--", lw=0.8)
    labels = [f"{DOMAINS[r['domain']]}: {r['level']} ({r['cases']:,})" for r in rows.to_dicts()]
    axes.set_yticks(place, labels, size=8)
    axes.set_xlabel("AUC (95% CI)")
    axes.invert_yaxis()
    note = sentences(
        "The number of cases is in brackets, and the dashed line is everyone. Groups with under "
        f"{MIN_OF_EACH} cases or non-cases are not shown.",
        when(
            np.isnan(low).any(), f"A group with too few {content.units} or cases has no interval."
        ),
        when("age_band" in rows["domain"], "Within an age band, age can hardly separate people."),
        when("income" in rows["domain"], "Q1 to Q4 are quarters of income."),
    )
    return Sketch(figure, f"The recommended model by subgroup, in {results.where}", note)

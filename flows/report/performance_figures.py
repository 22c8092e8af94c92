"""Figures about how well the models do."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from flows.report.cohort_figures import Captioned
from flows.report.content import Content, model_name, number
from flows.report.style import BLUE, GREY, canvas, look_of
from flows.report.tables import DOMAINS


def curve(content: Content, key: tuple[str, str], name: str) -> pl.DataFrame:
    return content.results("curves", model=key[0], variant=key[1], curve=name)


def line(
    content: Content,
    axes: Axes,
    points: pl.DataFrame,
    key: tuple[str, str],
    label: str,
    has_band: bool = False,
    has_markers: bool = False,
) -> None:
    colour, dashes, marker = look_of(key, content)
    x, y, low, high = points["x", "estimate", "ci_low", "ci_high"].to_numpy().T
    axes.plot(x, y, color=colour, ls=dashes, marker=marker if has_markers else None, label=label)
    if has_band:
        axes.fill_between(x, low, high, color=colour, alpha=0.13, lw=0)


def with_probabilities(content: Content) -> list[tuple[str, str]]:
    return [key for key in content.headline if key[0] != "framingham"]


def roc_curves(content: Content) -> Captioned:
    figure = canvas(3.9)
    left, right = figure.subplots(1, 2, sharey=True)
    for key in with_probabilities(content):
        auc = number(content.metric(key, "auc")["estimate"])
        points = curve(content, key, "roc")
        line(content, left, points, key, f"{model_name(*key)}: {auc}")
        line(content, right, points, key, "", has_band=True)
    for axes, title in ((left, "(a) ROC curves"), (right, "(b) With 95% confidence bands")):
        axes.plot([0, 1], [0, 1], color="#CCCCCC", lw=0.7, zorder=0)
        axes.set(title=title, xlabel="1 − specificity", xlim=(0, 1), ylim=(0, 1.01), aspect="equal")
    left.set_ylabel("Sensitivity")
    figure.legend(loc="outside lower center", ncols=3, title="Model: test AUC", title_fontsize=7)
    return figure, "Receiver operating characteristic curves on the test set. Bands are pointwise."


def calibration_and_decisions(content: Content) -> Captioned:
    figure = canvas(3.7)
    left, right = figure.subplots(1, 2)
    for key in with_probabilities(content):
        is_recommended = key == content.recommended
        line(
            content,
            left,
            curve(content, key, "calibration"),
            key,
            model_name(*key),
            is_recommended,
            has_markers=True,
        )
        line(content, right, curve(content, key, "net_benefit"), key, "", is_recommended)
    top = max(left.get_xlim()[1], left.get_ylim()[1])
    left.plot([0, top], [0, top], color="#CCCCCC", lw=0.7, zorder=0)
    left.set(
        title="(a) Calibration",
        xlabel="Predicted probability",
        ylabel="Observed share of cases",
        xlim=(0, top),
        ylim=(0, top),
    )
    left.locator_params(nbins=5)
    everyone = curve(content, content.recommended, "net_benefit_of_all")
    right.plot(everyone["x"], everyone["estimate"], color="#BBBBBB", label="Flag everyone")
    right.axhline(0, color="black", lw=0.5, label="Flag nobody")
    peak = max(everyone["estimate"][0], 0.001)
    right.set(
        title="(b) Decision curves",
        xlabel="Threshold probability",
        ylabel="Net benefit",
        xlim=(0, None),
        ylim=(-0.25 * peak, 1.2 * peak),
    )
    figure.legend(loc="outside lower center", ncols=4)
    return (
        figure,
        "Calibration by tenths of predicted probability, and net benefit, on the test set. The "
        "95% band is the recommended model's.",
    )


def subgroups(content: Content) -> Captioned:
    model, variant = content.recommended
    rows = content.results("subgroup_metrics", model=model, variant=variant, metric="auc")
    if len(rows) < 2:
        return None
    figure = canvas(0.19 * len(rows) + 1)
    axes = figure.subplots()
    middle, low, high = rows["estimate", "ci_low", "ci_high"].to_numpy().T
    place = np.arange(len(rows)) + 0.6 * rows["domain"].rle_id().to_numpy()
    axes.hlines(place, low, high, color=BLUE)
    axes.plot(middle, place, "o", color=BLUE)
    axes.axvline(
        content.metric(content.recommended, "auc")["estimate"], color=GREY, ls="--", lw=0.8
    )
    labels = [
        f"{DOMAINS[r['domain']]}: {r['level']} ({r['cases']:,} of {r['people']:,})"
        for r in rows.to_dicts()
    ]
    axes.set_yticks(place, labels, size=7)
    axes.set_xlabel("Test AUC (95% CI)")
    axes.invert_yaxis()
    return figure, (
        f"The recommended model, {model_name(model, variant)}, in subgroups of the test set, with "
        "cases of people in brackets. The dashed line is everyone. Groups with under five cases "
        "are not shown. Within an age band, age can no longer separate people."
    )

"""Figures about the variables: selection and SHAP."""

import numpy as np
import polars as pl
from matplotlib import colormaps, ticker

from flows.report.cohort_figures import Captioned
from flows.report.content import Content, model_label, model_name
from flows.report.style import BLUE, GREY, RED, canvas, look_of, short

SHOWN = 15
DOTS = 1200  # per variable


def explained_model(content: Content) -> tuple[str, str]:
    """The main variant's best by cross-validation."""
    rows = content.results("models", variant=content.run["main_variant"])
    rows = rows.filter(pl.col("model").is_in([*content.classifiers, "ensemble"])).sort(
        "cv_auc", descending=True
    )
    return rows["model", "variant"].row(0)


def ranked(content: Content, model: str) -> pl.DataFrame:
    return content.results("importance", model=model, variant=content.run["main_variant"]).sort(
        "rank"
    )


def vif_and_boruta(content: Content) -> Captioned:
    rows = (
        content.results("selection")
        .drop_nulls("vif")
        .with_columns(rate=pl.col("hits") / pl.col("trials"))
    )
    rows = (
        rows.sort("rate", "vif", descending=[True, False], nulls_last=True)
        .head(60)
        .with_row_index("place")
    )
    figure = canvas(0.17 * len(rows) + 1.3)
    left, right = figure.subplots(1, 2, sharey=True)
    verdicts = {
        None: ("Kept", BLUE, "o"),
        "boruta": ("Dropped by Boruta", GREY, "x"),
        "vif": ("Dropped by VIF", RED, "s"),
    }
    for reason, (label, colour, marker) in verdicts.items():
        if len(group := rows.filter(pl.col("dropped_by").eq_missing(reason))):
            left.plot(group["vif"].clip(1, 1000), group["place"], marker, color=colour, label=label)
            right.plot(group["rate"].to_numpy(), group["place"], marker, color=colour)
    left.axvline(content.settings["selection"]["max_vif"], color=GREY, ls="--", lw=0.8)
    left.set(
        title="(a) Collinearity",
        xlabel="Variance inflation factor",
        xscale="log",
        ylim=(len(rows) - 0.3, -0.7),
    )
    left.xaxis.set(major_formatter=ticker.ScalarFormatter(), minor_formatter=ticker.NullFormatter())
    left.set_xticks([tick for tick in (1, 2, 4, 10, 30, 100, 1000) if tick <= left.get_xlim()[1]])
    left.set_yticks(
        rows["place"], [short(content.labels[name]) for name in rows["variable"]], size=7
    )
    right.axvline(0.5, color=GREY, ls="--", lw=0.8)
    right.set(title="(b) Boruta", xlabel="Share of trials above every shadow", xlim=(-0.04, 1.04))
    for axes in (left, right):
        axes.grid(axis="y", color="#EEEEEE", lw=0.5)
    figure.legend(loc="outside lower center", ncols=3)
    return (
        figure,
        "Variable selection on training people. Dashed lines mark the VIF limit and the hit rate "
        "that a variable must significantly exceed.",
    )


def ranking(content: Content) -> Captioned:
    rows = ranked(content, "average").head(SHOWN)
    figure = canvas(0.27 * len(rows) + 1.3)
    axes, place = figure.subplots(), np.arange(len(rows))
    axes.barh(place, rows["mean_abs_shap"], 0.75, color="#DDDDDD", label="Average, with 95% CI")
    axes.hlines(place, rows["ci_low"], rows["ci_high"], color="black", zorder=3)
    shifts = np.linspace(-0.27, 0.27, len(content.classifiers))
    for model, shift in zip(content.classifiers, shifts, strict=True):
        sizes = dict(ranked(content, model)["variable", "mean_abs_shap"].iter_rows())
        colour, _, marker = look_of((model, content.run["main_variant"]), content)
        axes.plot(
            [sizes[name] for name in rows["variable"]],
            place + shift,
            marker,
            color=colour,
            ms=3,
            label=model_label(model),
        )
    axes.set_yticks(place, [short(content.labels[name]) for name in rows["variable"]])
    axes.set(
        xlabel="Mean absolute SHAP value (change in the model's output)",
        ylim=(len(rows) - 0.4, -0.6),
    )
    figure.legend(loc="outside lower center", ncols=5)
    return figure, "The most important variables, in each classifier and on average."


def swarm(shap: np.ndarray, span: float) -> np.ndarray:
    """Offsets that pile dots up and down where their values are close."""
    cells = np.round(shap / span * 120).astype(int)
    order = np.argsort(cells, kind="stable")
    depth = np.empty(len(shap))
    depth[order] = np.arange(len(shap)) - np.searchsorted(cells[order], cells[order])
    offsets = np.ceil(depth / 2) * np.where(depth % 2, 1, -1)
    return 0.4 * offsets / max(np.abs(offsets).max(), 8)


def beeswarm(content: Content) -> Captioned:
    model, variant = explained_model(content)
    names = ranked(content, model)["variable"].head(SHOWN).to_list()
    rows = content.results("shap_values", model=model, variant=variant)
    figure = canvas(0.3 * len(names) + 1.1)
    axes, span = figure.subplots(), float(np.ptp(rows["shap_value"].to_numpy())) or 1.0
    colours = colormaps["viridis"].with_extremes(bad="#BBBBBB")
    for place, name in enumerate(names):
        of_variable = rows.filter(variable=name)
        value, shap = (
            of_variable.sample(min(DOTS, len(of_variable)), shuffle=True, seed=0)[
                "value", "shap_value"
            ]
            .to_numpy()
            .T
        )
        known = value[~np.isnan(value)] if not np.isnan(value).all() else np.zeros(1)
        low, high = np.quantile(known, [0.05, 0.95] if len(set(known)) > 10 else [0, 1])
        shade = (value - low) / (high - low or 1)
        if content.results("variables", variable=name)["kind"][0] == "categorical":
            shade[:] = np.nan
        # As an image, so that the file holds no list of individuals' values.
        dots = axes.scatter(
            shap,
            place + swarm(shap, span),
            4,
            shade,
            cmap=colours,
            vmin=0,
            vmax=1,
            lw=0,
            plotnonfinite=True,
            rasterized=True,
        )
    axes.axvline(0, color=GREY, lw=0.5, zorder=0)
    axes.set_yticks(range(len(names)), [short(content.labels[name]) for name in names])
    axes.set(xlabel="SHAP value (change in the model's output)", ylim=(len(names) - 0.4, -0.6))
    figure.colorbar(dots, label="Value of the variable", aspect=30).set_ticks(
        [0, 1], labels=["Low", "High"]
    )
    return (
        figure,
        f"SHAP values of {model_name(model, variant)}. Each dot is a test person, unweighted; "
        "grey means missing, or a category.",
    )


def dependence(content: Content) -> Captioned:
    rows = content.results("dependence", model="average", variant=content.run["main_variant"])
    if rows.is_empty() or (rows := rows.filter(pl.col("people") >= 3)).is_empty():
        return None
    variable, by = rows["variable", "by_variable"].row(0)
    names = dict(content.results("levels", variable=by)["value", "label"].iter_rows())
    if content.results("variables", variable=by)["kind"][0] == "binary":
        names = {0: "No", 1: "Yes"}
    levels = rows.partition_by("by_level")
    figure = canvas(3.2)
    axes = figure.subplots()
    for points, shade, marker in zip(
        levels, np.linspace(0, 0.85, len(levels)), "os^Dvx", strict=False
    ):
        level = points["by_level"][0]
        axes.plot(
            points["value"],
            points["mean_shap"],
            marker=marker,
            lw=0.9,
            color=colormaps["viridis"](shade),
            label=names.get(level, f"about {level:,.3g}"),
        )
    axes.axhline(0, color=GREY, lw=0.5, zorder=0)
    axes.set(xlabel=short(content.labels[variable]), ylabel="Mean SHAP value")
    axes.legend(
        title=short(content.labels[by]),
        title_fontsize=7,
        alignment="left",
        loc="center left",
        bbox_to_anchor=(1, 0.5),
    )
    return figure, (
        f"SHAP dependence: {content.labels[variable]} by {content.labels[by]}, averaged over the "
        "classifiers. Gaps between the lines show an interaction on the scale of the models' "
        "output."
    )

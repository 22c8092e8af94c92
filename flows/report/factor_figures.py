"""Figures about the variables: selection and SHAP."""

import numpy as np
import polars as pl
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes

from flows.report.content import Content
from flows.report.factor_tables import SHOWN, about_importance
from flows.report.style import BLUE, GREY, RED, Sketch, canvas, short
from flows.report.words import amount, capital, sentences, when
from ml.selection.stage import KEPT_ANYWAY

DOTS = 1200  # per variable
PANELS = 6
FEWEST_PEOPLE = 3  # behind a point
SHAP_VALUE = "A SHAP value is how far a variable moves the model's output for one person."


def of_recommended(content: Content, table: str) -> pl.DataFrame:
    return content.results(table, model=content.recommended[0], variant=content.recommended[1])


def vif_and_boruta(content: Content) -> Sketch:
    rows = (
        content.results("selection")
        .drop_nulls("vif")
        .with_columns(
            rate=pl.col("hits") / pl.col("trials"),
            dropped_by=pl.when(detail=KEPT_ANYWAY).then(pl.lit("boruta")).otherwise("dropped_by"),
        )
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
        "boruta": ("Not confirmed", GREY, "x"),
        "vif": ("Dropped by VIF", RED, "s"),
    }
    for reason, (label, colour, marker) in verdicts.items():
        if len(group := rows.filter(pl.col("dropped_by").eq_missing(reason))):
            left.plot(group["vif"].clip(1, 1000), group["place"], marker, color=colour, label=label)
            right.plot(group["rate"].to_numpy(), group["place"], marker, color=colour)
    left.axvline(content.settings["selection"]["max_vif"], color=GREY, ls="--", lw=0.8)
    left.set(
        title="(a) Collinearity",
        xlabel="VIF",
        xscale="log",
        ylim=(len(rows) - 0.3, -0.7),
    )
    left.xaxis.set(major_formatter=ticker.ScalarFormatter(), minor_formatter=ticker.NullFormatter())
    left.set_xticks([tick for tick in (1, 4, 30, 1000) if tick <= left.get_xlim()[1]])
    labels = [short(content.variables[name]["label"], 28, 1) for name in rows["variable"]]
    left.set_yticks(rows["place"], labels, size=8)
    right.axvline(0.5, color=GREY, ls="--", lw=0.8)
    right.set(title="(b) Boruta", xlabel="Share of hits", xlim=(-0.08, 1.08))
    for axes in (left, right):
        axes.grid(axis="y", color="#EEEEEE", lw=0.5)
    figure.legend(loc="outside lower center", ncols=3)
    return Sketch(
        figure,
        "Variable selection among the training people",
        "A hit is a trial in which the variable mattered more than every shuffled copy. Dashed "
        "lines mark the VIF limit and the share of hits that a variable must significantly exceed.",
    )


def ranking(content: Content) -> Sketch | None:
    if (rows := content.factors.head(SHOWN)).is_empty():
        return None
    figure = canvas(0.29 * len(rows) + 0.9)
    axes, place = figure.subplots(), np.arange(len(rows))
    share, low, high = 100 * rows["share", "share_low", "share_high"].to_numpy().T
    axes.barh(place, share, 0.65, color="#9CCBE8")
    axes.set_yticks(place, [short(label) for label in rows["label"]], linespacing=0.95)
    axes.set(xlabel="Importance (%)", ylim=(len(rows) - 0.4, -0.6))
    if has_refits := rows["refits"][0]:
        axes.errorbar(
            share, place, xerr=[share - low, high - share], fmt="none", color="black", capsize=2
        )
        limits = rows["rank_low", "rank_high"].iter_rows()
        ranks = [f"{best}" if best == worst else f"{best}–{worst}" for best, worst in limits]
        right = axes.secondary_yaxis("right")
        right.set_ticks(place, ranks)
        right.set_ylabel("Rank (95% CI)")
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    note = sentences(about_importance(content), when(has_refits, "Whiskers are 95% CIs."))
    return Sketch(figure, "The most important variables in the recommended model", note)


def swarm(shap: np.ndarray, span: float) -> np.ndarray:
    """Offsets that pile dots up and down where their values are close."""
    cells = np.round(shap / span * 120).astype(int)
    order = np.argsort(cells, kind="stable")
    depth = np.empty(len(shap))
    depth[order] = np.arange(len(shap)) - np.searchsorted(cells[order], cells[order])
    offsets = np.ceil(depth / 2) * np.where(depth % 2, 1, -1)
    return 0.4 * offsets / max(np.abs(offsets).max(), 8)


def beeswarm(content: Content) -> Sketch | None:
    names = content.factors["variable"].head(SHOWN).to_list()
    if (rows := of_recommended(content, "shap_values")).is_empty():
        return None
    figure = canvas(0.29 * len(names) + 0.9)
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
        if content.variables[name]["kind"] == "categorical":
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
    labels = [short(content.variables[name]["label"]) for name in names]
    axes.set_yticks(range(len(names)), labels, linespacing=0.95)
    axes.set(xlabel="SHAP value", ylim=(len(names) - 0.4, -0.6))
    bar = figure.colorbar(dots, aspect=40)
    bar.set_ticks([0, 1], labels=["Low", "High"])
    bar.set_label("Value of the variable", labelpad=-14)
    return Sketch(
        figure,
        "SHAP values of the recommended model's most important variables",
        f"{SHAP_VALUE} To the right is towards being a case. Each dot is a test person"
        f"{when(content.has_weights, ', unweighted')}. Grey means missing, or an unordered "
        "category.",
    )


def draw_shape(content: Content, axes: Axes, name: str, points: pl.DataFrame) -> None:
    for missing in points.filter(pl.col("value").is_null())["mean_shap"]:
        axes.axhline(missing, color=RED, ls="--", lw=0.9)
    points = points.drop_nulls("value")
    values, shap = points["value"].to_list(), points["mean_shap"]
    if content.variables[name]["kind"] == "continuous":
        axes.plot(values, shap, "o-", color=BLUE)
        axes.locator_params(axis="x", nbins=4)
    else:
        axes.bar(range(len(values)), shap, 0.6, color=BLUE)
        labels = [short(content.value_in_words(name, value), 16, 1) for value in values]
        is_crowded = sum(map(len, labels)) > 18
        axes.set_xticks(range(len(values)), labels, size=7.5, rotation=90 if is_crowded else 0)
    axes.axhline(0, color=GREY, lw=0.5, zorder=0)
    axes.set_title(short(content.labels[name], 26))


def dependence(content: Content) -> Sketch | None:
    rows = of_recommended(content, "factor_shapes")
    if (rows := rows.filter(pl.col("people") >= FEWEST_PEOPLE)).is_empty():
        return None
    names = content.factors["variable"].head(PANELS)
    lines = -(-len(names) // 2)
    figure = canvas(2.0 * lines + 0.3)
    panels = figure.subplots(lines, 2, sharey=True, squeeze=False).ravel()
    for axes, name in zip(panels, names, strict=False):
        draw_shape(content, axes, name, rows.filter(variable=name))
    for axes in panels[len(names) :]:
        axes.remove()
    figure.supylabel("Mean SHAP value", size=8.5)
    return Sketch(
        figure,
        "How the recommended model depends on its most important variables",
        f"{SHAP_VALUE} {capital(f'{content.weighted}means')} are by level, or by tenths of a "
        f"measurement, where at least {FEWEST_PEOPLE} test people share one. A dashed line is the "
        "mean of those who lack a value. They describe the model as fitted, and have no intervals.",
    )


def interaction(content: Content) -> Sketch | None:
    rows = of_recommended(content, "dependence")
    rows = rows.filter(pl.col("people") >= FEWEST_PEOPLE).filter(pl.len().over("by_level") > 1)
    if rows["by_level"].n_unique() < 2:
        return None
    variable, by = rows["variable", "by_variable"].row(0)
    levels, is_measured = (
        rows.partition_by("by_level"),
        content.variables[by]["kind"] == "continuous",
    )
    figure = canvas(3.9)
    axes, shades = figure.subplots(), np.linspace(0, 0.85, len(levels))
    for points, shade, marker in zip(levels, shades, "os^Dvx", strict=False):
        level = points["by_level"][0]
        axes.plot(
            points["value"],
            points["mean_shap"],
            marker=marker,
            lw=0.9,
            color=colormaps["viridis"](shade),
            label=f"about {amount(level)}"
            if is_measured
            else short(content.value_in_words(by, level)),
        )
    axes.axhline(0, color=GREY, lw=0.5, zorder=0)
    if content.variables[variable]["kind"] == "binary":
        axes.set_xticks([0, 1], ["No", "Yes"])
    axes.set(xlabel=short(content.labels[variable], 50), ylabel="Mean SHAP value")
    figure.legend(title=short(content.labels[by], 50), loc="outside lower center", ncols=2)
    return Sketch(
        figure,
        f"SHAP values of {content.variables[variable]['label']} by "
        f"{content.variables[by]['label']}, in the recommended model",
        f"{SHAP_VALUE} Gaps between the lines show an interaction on the scale of that output, "
        "which need not be one in the odds. They have no intervals.",
    )

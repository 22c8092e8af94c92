"""Figures about who was studied."""

import textwrap

import numpy as np
import polars as pl

from flows.report.content import Content
from flows.report.style import BLUE, ORANGE, Sketch, canvas, short
from flows.report.words import CRUDE, STANDARDISED, capital, sentences, when

MOST_VARIABLES = 40
STEPS = {
    "in_files": ("In the files", ""),
    "pooled": ("In years that have the outcome", "in years without the outcome"),
    "duplicated": ("With a weight", "without a weight"),
    "in_scope": ("In the study population", "outside the study's ages or sex"),
    "eligible": ("Eligible", "with an unknown outcome"),
}
SIDES = {"train": "Training", "test": "Test", "removed": "Removed"}


def participant_flow(content: Content) -> Sketch:
    flow, order = content.flow, list(STEPS)
    steps = [
        step
        for step, before in zip(order, [None, *order], strict=False)
        if before is None or step == "eligible" or flow[step]["people"] != flow[before]["people"]
    ]
    reasons, population = {step: STEPS[step][1] for step in STEPS}, content.settings["population"]
    if population["min_age"] and population["max_age"] is None and population["sex"] == "all":
        reasons["in_scope"] = f"not known to be {population['min_age']:g} or over"
    figure = canvas(0.95 * len(steps) + 1.1)
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(len(steps) + 0.45, -0.35))
    axes.axis("off")

    def box(x: float, y: float, title: str, step: str) -> None:
        counts, is_analysed = flow[step], step == "eligible" or step in SIDES
        lines = [
            title,
            f"{counts['people']:,} people",
            when(is_analysed and counts["cases"], f"{counts['cases'] or 0:,} cases"),
            when(is_analysed and content.is_duplicated, f"{counts['rows']:,} rows"),
        ]
        frame = {"boxstyle": "square,pad=0.4", "fc": "white", "lw": 0.7}
        axes.text(
            x, y, "\n".join(filter(None, lines)), ha="center", va="center", bbox=frame, zorder=4
        )

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        axes.annotate(
            "",
            end,
            start,
            arrowprops={
                "arrowstyle": "-|>",
                "lw": 0.7,
                "color": "black",
                "shrinkA": 0,
                "shrinkB": 0,
            },
        )

    for y, step in enumerate(steps):
        box(0.35, y, STEPS[step][0], step)
        if y:
            arrow((0.35, y - 1), (0.35, y - (0.36 if step == "eligible" else 0.22)))
        if y and (lost := flow[steps[y - 1]]["people"] - flow[step]["people"]):
            arrow((0.35, y - 0.6), (0.6, y - 0.6))
            axes.text(0.61, y - 0.6, textwrap.fill(f"{lost:,} {reasons[step]}", 22), va="center")
    sides = [side for side in SIDES if side in flow]
    for x, side in zip([0.16, 0.54] if len(sides) == 2 else [0.15, 0.5, 0.85], sides, strict=False):
        arrow((0.35, len(steps) - 0.66), (x, len(steps) - 0.28))
        box(x, len(steps) + 0.08, SIDES[side], side)
    note = sentences(
        when(content.is_duplicated, "Rows are copies of people, in proportion to their weights."),
        when(
            "removed" in flow, "Removed are the training rows of people with a row in the test set."
        ),
        when(
            content.headline is not content.test, "Cross-validation tests on all eligible people."
        ),
    )
    return Sketch(figure, "Flow of participants", note)


def prevalence_by_year(content: Content) -> Sketch | None:
    rows = content.results("prevalence", domain="year")
    if len(rows) < 2:
        return None
    figure = canvas(2.9)
    axes, years = figure.subplots(), rows["level"].cast(int).to_numpy()
    series = [
        ("Weighted", CRUDE, BLUE, "o", -0.08),
        (
            "Age-standardised",
            STANDARDISED,
            ORANGE,
            "s",
            0.08,
        ),
    ]
    for name, columns, colour, marker, shift in series:
        middle, low, high = 100 * rows[columns].to_numpy().T
        axes.errorbar(
            years + shift,
            middle,
            np.abs([middle - low, high - middle]),
            color=colour,
            marker=marker,
            lw=0.9,
            label=name,
        )
    axes.set(xlabel="Survey year", ylabel="Prevalence (%)", xticks=years, ylim=(0, None))
    axes.tick_params(axis="x", labelrotation=90 if len(years) > 8 else 0)
    axes.legend(loc="lower right", ncols=2)
    note = "Bars are 95% CIs. Standardised to the age bands of all eligible people."
    return Sketch(figure, "Prevalence by survey year", note)


def missingness(content: Content) -> Sketch | None:
    predictors = [name for name, row in content.variables.items() if row["is_predictor"]]
    rows = content.results("profiles").rename({"eligible_missing_share": "share"})
    rows = rows.filter(pl.col("variable").is_in(predictors)).drop_nulls("share")
    worst = rows.group_by("variable", maintain_order=True).agg(pl.max("share"))
    worst = worst.filter(pl.col("share") >= 0.005).sort(
        "share", descending=True, maintain_order=True
    )
    if not (names := worst["variable"].head(MOST_VARIABLES).to_list()):
        return None
    shares = 100 * np.array([rows.filter(variable=name)["share"].to_numpy() for name in names])
    figure = canvas(0.19 * len(names) + 0.8)
    axes = figure.subplots()
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=100, edgecolors="white", lw=0.3)
    for (i, j), share in np.ndenumerate(shares):
        look = {"color": "white" if share > 55 else "black", "ha": "center", "va": "center"}
        if share >= 0.5:
            axes.text(j + 0.5, i + 0.5, f"{share + 1e-9:.0f}", look, size=7.5, in_layout=False)
    years = [str(year or "Missing (%)") for year in rows.filter(variable=names[0])["survey_year"]]
    axes.set_xticks(
        np.arange(len(years)) + 0.5, years, size=8, rotation=90 if len(years) > 5 else 0
    )
    labels = [short(content.variables[name]["label"], 28, 1) for name in names]
    axes.set_yticks(np.arange(len(names)) + 0.5, labels, size=8)
    axes.invert_yaxis()
    shown = f"the {MOST_VARIABLES} worst variables" if len(worst) > MOST_VARIABLES else ""
    note = sentences(
        capital(
            f"{when(content.has_weights, 'unweighted ')}percentages. Those under 0.5 are not shown."
        ),
        when(shown, f"These are {shown}."),
    )
    return Sketch(figure, "Missing values among eligible people", note)

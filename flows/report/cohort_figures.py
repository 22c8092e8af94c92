"""Figures about who was studied. Each function returns a figure and its caption, or nothing."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from flows.report.content import CRUDE, STANDARDISED, Content
from flows.report.style import BLUE, ORANGE, canvas, short

Captioned = tuple[Figure, str] | None
STEPS = {
    "in_files": ("In the files", ""),
    "pooled": ("In years that have the outcome", "in years without the outcome"),
    "duplicated": ("Duplicated by pooled weight", "without a survey weight"),
    "in_scope": ("In the study population", "outside the study's ages or sex"),
    "eligible": ("Eligible", "with an unknown outcome"),
}
SIDES = {"train": "Training", "test": "Test", "removed": "Removed from training"}


def participant_flow(content: Content) -> Captioned:
    counts = {
        step: (people, rows)
        for step, people, rows in content.results("flow")["step", "people", "rows"].iter_rows()
    }
    order = list(STEPS)
    steps = [
        s
        for i, s in enumerate(order)
        if s in ("in_files", "eligible") or counts[s] != counts[order[i - 1]]
    ]
    reasons, population = (
        {step: texts[1] for step, texts in STEPS.items()},
        content.settings["population"],
    )
    if population["min_age"] and population["max_age"] is None and population["sex"] == "all":
        reasons["in_scope"] = f"aged under {population['min_age']:g}"
    figure = canvas(0.75 * len(steps) + 1)
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(len(steps) + 0.4, -0.4))
    axes.axis("off")

    def box(x: float, y: float, title: str, step: str) -> None:
        people, rows = counts[step]
        text = f"{title}\n{people:,} people" + f", {rows:,} rows" * (rows != people)
        axes.text(
            x,
            y,
            text,
            ha="center",
            va="center",
            bbox={"boxstyle": "square,pad=0.5", "fc": "white", "lw": 0.7},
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
        box(0.42, y, STEPS[step][0], step)
        if y:
            arrow((0.42, y - 0.73), (0.42, y - 0.27))
        if y and (lost := counts[steps[y - 1]][0] - counts[step][0]):
            arrow((0.42, y - 0.53), (0.62, y - 0.53))
            axes.text(0.63, y - 0.53, f"{lost:,} {reasons[step]}", va="center")
    sides = [side for side in SIDES if side in counts]
    for x, side in zip([0.22, 0.62] if len(sides) == 2 else [0.14, 0.47, 0.8], sides, strict=False):
        arrow((0.42, len(steps) - 0.73), (x, len(steps) - 0.27))
        box(x, len(steps), SIDES[side], side)
    return (
        figure,
        "Participant flow. Rows are copies of people, in proportion to their pooled weights.",
    )


def prevalence_by_year(content: Content) -> Captioned:
    rows = content.results("prevalence", domain="year")
    if len(rows) < 2:
        return None
    figure = canvas(2.9)
    axes, years = figure.subplots(), rows["level"].cast(int).to_numpy()
    series = [
        ("Crude", CRUDE, BLUE, "o", -0.08),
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
    axes.legend(loc="lower right", ncols=2)
    return figure, "Prevalence by survey year, with 95% confidence intervals."


def missingness(content: Content) -> Captioned:
    predictors = content.results("variables").filter("is_predictor")["variable"].to_list()
    rows = content.results("profiles").filter(pl.col("variable").is_in(predictors))
    worst = rows.group_by("variable", maintain_order=True).agg(pl.max("missing_share"))
    names = (
        worst.sort("missing_share", descending=True, maintain_order=True)["variable"]
        .head(60)
        .to_list()
    )
    shares = 100 * np.array(
        [rows.filter(variable=name)["missing_share"].to_numpy() for name in names]
    )
    figure = canvas(0.17 * len(names) + 1)
    axes = figure.subplots()
    mesh = axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=100, edgecolors="white", lw=0.3)
    for (i, j), share in np.ndenumerate(shares):
        if share >= 0.5:
            colour = "white" if share > 55 else "black"
            axes.text(
                j + 0.5,
                i + 0.5,
                f"{share:.0f}",
                ha="center",
                va="center",
                size=6,
                color=colour,
                in_layout=False,
            )
    years = [str(year or "All rows") for year in rows.filter(variable=names[0])["survey_year"]]
    axes.set_xticks(np.arange(len(years)) + 0.5, years, size=7, rotation=90 * (len(years) > 12))
    axes.set_yticks(
        np.arange(len(names)) + 0.5, [short(content.labels[name]) for name in names], size=7
    )
    axes.invert_yaxis()
    figure.colorbar(mesh, label="Missing (%)", shrink=0.5)
    return (
        figure,
        "Missing values by survey year, as a percentage of the study population. Blank cells are "
        "under 0.5%.",
    )

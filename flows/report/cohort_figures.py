"""Figures about who was studied."""

import textwrap
from dataclasses import dataclass
from typing import Any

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
EXPOSURE_STEPS = {
    "with_exposure": ("With the exposure known", "with an unknown exposure"),
    "analysed": ("With every covariate", "lacked a covariate"),
}
SIDES = {"train": "Training", "test": "Test", "removed": "Removed"}


@dataclass(frozen=True)
class Step:
    title: str
    reason: str  # why people were lost before it
    counts: dict[str, Any]
    is_analysed: bool = False


def steps_of(content: Content) -> list[Step]:
    """A fixed step that lost nobody is left out. A requirement is always shown."""
    population, steps = content.settings["population"], list[Step]()
    for name, counts in ((n, c) for n, c in content.flow.items() if n not in SIDES):
        unknown = counts["left_out_as_unknown"]
        title, reason = STEPS.get(
            name,
            (
                name,
                "failed the requirement below"
                + when(unknown, f" ({unknown or 0:,} of them unknown)"),
            ),
        )
        if (
            name == "in_scope"
            and population["min_age"]
            and population["max_age"] is None
            and population["sex"] == "all"
        ):
            reason = f"not known to be {population['min_age']:g} or over"
        is_optional = steps and name in STEPS and name != "eligible"
        if not is_optional or counts["people"] != steps[-1].counts["people"]:
            steps.append(Step(title, reason, counts, name == "eligible"))
    for key, (title, reason) in (
        EXPOSURE_STEPS.items() if content.has_exposure and not content.has_models else ()
    ):
        if (counts := content.fact("associations", key))["people"] != steps[-1].counts["people"]:
            steps.append(Step(title, reason, counts, True))
    return steps


def participant_flow(content: Content) -> Sketch:
    flow, steps = content.flow, steps_of(content)
    sides = [side for side in SIDES if side in flow and content.has_models]
    has_rows = content.is_duplicated and content.has_models
    figure = canvas(0.95 * len(steps) + (1.1 if sides else 0.1))
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(len(steps) + (0.45 if sides else -0.6), -0.35))
    axes.axis("off")

    def box(x: float, y: float, step: Step) -> float:
        """Returns half of its height."""
        counts = step.counts
        lines = [
            *short(step.title, 34).splitlines(),
            f"{counts['people']:,} people",
            when(step.is_analysed and counts["cases"], f"{counts['cases'] or 0:,} cases"),
            when(step.is_analysed and has_rows, f"{counts.get('rows', 0):,} rows"),
        ]
        text = "\n".join(filter(None, lines))
        frame = {"boxstyle": "square,pad=0.4", "fc": "white", "lw": 0.7}
        axes.text(x, y, text, ha="center", va="center", bbox=frame, zorder=4)
        return 0.15 + 0.075 * text.count("\n")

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
        reach = box(0.35, y, step)
        if y:
            arrow((0.35, y - 1), (0.35, y - reach))
        if y and (lost := steps[y - 1].counts["people"] - step.counts["people"]):
            arrow((0.35, y - 0.55), (0.66, y - 0.55))
            axes.text(0.67, y - 0.55, textwrap.fill(f"{lost:,} {step.reason}", 21), va="center")
    for x, side in zip([0.16, 0.54] if len(sides) == 2 else [0.15, 0.5, 0.85], sides, strict=False):
        arrow((0.35, len(steps) - 0.66), (x, len(steps) - 0.28))
        box(x, len(steps) + 0.08, Step(SIDES[side], "", flow[side], True))
    note = sentences(
        when(has_rows, "Rows are copies of people, in proportion to their weights."),
        when(
            "removed" in sides,
            "Removed are the training rows of people with a row in the test set.",
        ),
        when(
            sides and content.headline is not content.test,
            "Cross-validation tests on all eligible people.",
        ),
    )
    return Sketch(figure, "Flow of participants", note)


def prevalence_by_year(content: Content) -> Sketch | None:
    rows = content.results("prevalence", domain="year")
    if len(rows) < 2:
        return None
    figure = canvas(2.9)
    axes, years = figure.subplots(), rows["level"].str.head(4).cast(int).to_numpy()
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
    axes.set(xlabel="Survey year", ylabel="Prevalence (%)", ylim=(0, None))
    axes.set_xticks(years, rows["level"])
    axes.tick_params(axis="x", labelrotation=90 if len("".join(rows["level"])) > 32 else 0)
    axes.legend(loc="lower right", ncols=2)
    note = "Bars are 95% CIs. Standardised to the age bands of all eligible people."
    return Sketch(figure, "Prevalence by survey year", note)


def missingness(content: Content) -> Sketch | None:
    predictors = [name for name, row in content.variables.items() if row["is_predictor"]]
    predictors += content.results("exposure_characteristics")["variable"].to_list()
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
    years = [
        content.survey.span([year]) if year else "Missing (%)"
        for year in rows.filter(variable=names[0])["survey_year"]
    ]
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

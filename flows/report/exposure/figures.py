"""The exposure's spline curve and forest plot."""

import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis

from flows.report.content import Content, Row
from flows.report.exposure.results import ODDS, Exposure, odds
from flows.report.exposure.tables import about_subgroups
from flows.report.style import BLUE, GREY, Sketch, canvas, short
from flows.report.words import amount, p_equals, sentences, when
from flows.text import listed

MOST_LINES = 45


def as_ratios(axis: Axis, low: float, high: float) -> None:
    """Plain numbers on a logarithmic axis, however narrow or wide."""
    if high / low < 2.5:
        axis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], min_n_ticks=2))
    else:
        step = 2.0 ** np.ceil(np.log2(high / low) / 5)
        powers = range(int(np.log(low) // np.log(step)), int(np.log(high) // np.log(step)) + 2)
        axis.set_major_locator(ticker.FixedLocator([step**power for power in powers]))
        if step == 2:
            axis.set_view_interval(0.5 if low < 0.75 else 1, 2 if high > 1.5 else 1)
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:.4g}"))
    axis.set_minor_locator(ticker.NullLocator())


def spline(content: Content) -> Sketch | None:
    exposure, curve = Exposure.of(content), content.results("exposure_curve").sort("value")
    if not exposure or curve.is_empty():
        return None
    values, middle, low, high = curve["value", *ODDS].to_numpy().T
    figure = canvas(3)
    axes = figure.subplots()
    axes.fill_between(values, low, high, color=BLUE, alpha=0.18, lw=0)
    axes.plot(values, middle, color=BLUE)
    axes.axhline(1, color=GREY, lw=0.7, ls="--")
    knots = exposure.done["knots"]
    axes.plot(
        knots,
        [0] * len(knots),
        "^",
        ms=5,
        clip_on=False,
        color="black",
        transform=axes.get_xaxis_transform(),
    )
    label = short(content.labels[exposure.done["variable"]], 55)
    axes.set(xlabel=label, ylabel="Odds ratio (95% CI)", yscale="log")
    as_ratios(axes.yaxis, low.min(), high.max())
    overall, bend = (
        p_equals(exposure.test(name)["p_value"]) for name in ("curve", "non_linearity")
    )
    axes.set_title(f"Overall {overall}; non-linearity {bend}")
    note = (
        f"A restricted cubic spline, {exposure.adjusted(exposure.last)}, against the median "
        f"({amount(exposure.done['median'])}). The triangles are its knots, at "
        f"{listed(map(amount, knots))}. The outermost 1% at each end is not shown."
    )
    return Sketch(figure, f"Odds ratio across the range of {exposure.label}", note)


def forest_lines(exposure: Exposure) -> list[tuple[str, Row | None, str]]:
    """Each line's name, its odds ratio unless it is a heading, and the text on its right."""

    def lines(name: str, rows: list[Row]) -> list[tuple[str, Row | None, str]]:
        shown = [r for r in rows if r["level"] is None or r["level"] != r["reference"]]
        counts = f"{sum(r['cases'] for r in rows):,}/{sum(r['people'] for r in rows):,}"
        if shown[0]["level"] is None:
            return [(f"{short(name, 18, 1)} ({counts})", shown[0], odds(shown[0]))]
        return [
            (
                f"{short(name, 12, 1)}: {short(exposure.groups[r['level']]['label'], 14, 1)}",
                r,
                odds(r),
            )
            for r in shown
        ]

    everyone = exposure.estimates(exposure.last)
    found = lines("Everyone", [everyone[None]] if None in everyone else list(everyone.values()))
    for name in exposure.settings["subgroups"]:
        p_value, rows = (
            exposure.test("interaction", subgroup=name)["p_value"],
            exposure.in_subgroups(name),
        )
        test = "" if p_value is None else f"interaction {p_equals(p_value)} "
        found.append((short(exposure.subgroup_heading(name), 24, 1), None, test))
        for level in dict.fromkeys(row["subgroup_level"] for row in rows):
            own = [row for row in rows if row["subgroup_level"] == level]
            found += lines(exposure.subgroup_name(own[0]), own)
    return found


def forest(content: Content) -> Sketch | None:
    exposure = Exposure.of(content)
    if not exposure or not exposure.settings["subgroups"]:
        return None
    lines = forest_lines(exposure)
    drawn = [(y, row) for y, (_, row, _) in enumerate(lines) if row and row["ci_low"]]
    if not drawn or len(lines) > MOST_LINES:
        return None
    figure = canvas(0.21 * len(lines) + 0.7)
    axes = figure.subplots()
    middle, low, high = np.array([[row[key] for key in ODDS] for _, row in drawn]).T
    axes.errorbar(
        middle,
        [y for y, _ in drawn],
        xerr=[middle - low, high - middle],
        fmt="s",
        color=BLUE,
        lw=0.9,
    )
    axes.axvline(1, color=GREY, lw=0.7, ls="--")
    axes.set(xscale="log", xlabel="Odds ratio (95% CI)", ylim=(len(lines) - 0.5, -0.5))
    as_ratios(axes.xaxis, min(low.min(), 1), max(high.max(), 1))
    right = axes.secondary_yaxis("right")
    names, _, figures = zip(*lines, strict=True)
    for side, texts in ((axes, names), (right, figures)):
        side.set_yticks(range(len(lines)), texts, size=7.5)
        side.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    right.spines["right"].set_visible(False)
    for label, (_, row, _) in zip(axes.get_yticklabels(), lines, strict=True):
        label.set_fontweight("normal" if row else "bold")
    by_level = drawn[0][1]["level"] is not None
    note = sentences(
        about_subgroups(exposure),
        f"Each level is compared with {exposure.groups[exposure.done['reference']]['label']}."
        if by_level
        else "In brackets are the cases and people.",
        when(
            len(drawn) < sum(row is not None for _, row, _ in lines),
            "One without an interval is not drawn.",
        ),
    )
    return Sketch(figure, f"Odds ratios by {exposure.label} in subgroups", note)

"""Every figure of the report, numbered in the order of the page."""

from flows.report import cohort_figures, factor_figures, performance_figures
from flows.report.content import Content
from flows.report.style import Drawn, render, theme

FIGURES = (
    cohort_figures.participant_flow,
    factor_figures.vif_and_boruta,
    performance_figures.roc_curves,
    performance_figures.calibration_and_decisions,
    performance_figures.subgroups,
    factor_figures.ranking,
    factor_figures.beeswarm,
    factor_figures.dependence,
    cohort_figures.prevalence_by_year,
    cohort_figures.missingness,
)


def all_figures(content: Content) -> dict[str, Drawn]:
    drawn: dict[str, Drawn] = {}
    with theme():
        for draw in FIGURES:
            if made := draw(content):
                figure, caption = made
                drawn[draw.__name__] = render(
                    figure, f"Figure {len(drawn) + 1}. {caption}", content
                )
    return drawn

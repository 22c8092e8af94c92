"""Which exhibits a paper needs and which go in its supplement, and what makes each stand alone."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from matplotlib.text import Text

from flows.report import (
    cohort_figures,
    cohort_tables,
    factor_figures,
    factor_tables,
    performance_figures,
    performance_tables,
)
from flows.report.content import Content
from flows.report.exhibit import Drawn, Table
from flows.report.exposure import figures as exposure_figures
from flows.report.exposure import tables as exposure_tables
from flows.report.external import tables as external_tables
from flows.report.external.results import Validation, validations
from flows.report.style import Sketch, render, theme
from flows.report.words import sentences, spelt_out

Maker = Callable[[Content], Table | Sketch | None]
OF_MODELS: dict[str, list[Maker]] = {
    "Performance": [
        performance_tables.performance,
        performance_figures.roc_curves,
        performance_figures.calibration,
    ],
    "Factors": [
        factor_tables.top_factors,
        factor_figures.ranking,
        factor_figures.beeswarm,
        factor_tables.odds_ratios,
    ],
}
ASSOCIATIONS: list[Maker] = [
    exposure_tables.associations,
    exposure_figures.spline,
    exposure_figures.forest,
]
SUPPLEMENT: list[Maker] = [
    cohort_tables.definitions,
    cohort_tables.exclusions,
    cohort_figures.missingness,
    cohort_tables.prevalence,
    cohort_figures.prevalence_by_year,
    exposure_tables.in_subgroups,
    exposure_tables.complete_cases,
]
SUPPLEMENT_OF_MODELS: list[Maker] = [
    performance_tables.sample_size,
    performance_tables.within_training_years,
    performance_figures.decision_curves,
    performance_figures.subgroups,
    factor_tables.all_factors,
    factor_figures.dependence,
    factor_figures.interaction,
    factor_tables.coefficients,
    factor_tables.selection,
    factor_figures.vif_and_boruta,
    performance_tables.table_2,
    performance_tables.probabilities,
    performance_tables.against_baselines,
    factor_tables.table_3,
    factor_tables.table_4,
    performance_tables.hyperparameters,
    performance_tables.against_paper,
]
OF_VALIDATIONS: dict[str, list[Callable[[Validation], Table | Sketch | None]]] = {
    "Validation": [external_tables.performance, performance_figures.calibration],
    "Supplement": [
        performance_figures.roc_curves,
        performance_figures.decision_curves,
        external_tables.subgroups,
        external_tables.shift,
        external_tables.recalibration,
    ],
}
Exhibits = dict[str, Table | Drawn]  # by the name of the function that made each


def layout(content: Content) -> dict[str, list[Maker]]:
    """Table 1 is by exposure where that is the whole study, and otherwise by outcome."""
    flow, by_outcome = cohort_figures.participant_flow, cohort_tables.table_1
    if content.has_models:
        return {
            "Participants": [flow, by_outcome],
            **OF_MODELS,
            "Validation": [],
            "Associations": [exposure_tables.by_exposure, *ASSOCIATIONS],
            "Supplement": SUPPLEMENT + SUPPLEMENT_OF_MODELS,
        }
    if content.has_exposure:
        return {
            "Participants": [flow, exposure_tables.by_exposure],
            "Associations": ASSOCIATIONS,
            "Supplement": [*SUPPLEMENT, by_outcome],
        }
    return {
        "Participants": [flow, by_outcome, cohort_tables.prevalence],
        "Associations": [factor_tables.odds_ratios],
        "Supplement": [maker for maker in SUPPLEMENT if maker is not cohort_tables.prevalence],
    }


def standing_alone(made: Table | Sketch, label: str, content: Content) -> Table | Drawn:
    """With its label, the outcome and the data in its title, and a key to its abbreviations."""
    subject = f"({content.run['outcome_label']}; {content.source})"
    if isinstance(made, Table):
        texts = chain(made.header, *made.rows)
    else:
        texts = chain(text.get_text() for text in made.figure.findobj(Text))
    key = spelt_out(" ".join([made.title, subject, made.note, *texts]), content.is_survey)
    note = sentences(made.note, content.weighting, key)
    if isinstance(made, Table):
        return replace(made, note=note, label=label, subject=subject)
    return Drawn(made.title, note, *render(made.figure, content), label=label, subject=subject)


def drafts(
    content: Content, section: str, makers: list[Maker]
) -> Iterator[tuple[str, Table | Sketch | None, Content]]:
    """Each exhibit of a section, with its name and what it is about."""
    for make in makers:
        yield make.__name__, make(content), content
    for number, one in enumerate(validations(content), 1):
        for draw in OF_VALIDATIONS.get(section, []):
            yield f"validation_{number}_{draw.__name__}", draw(one), one


def exhibits(content: Content) -> dict[str, Exhibits]:
    """By section of the page. One that has nothing to show in this run is left out."""
    counts, found = Counter[str](), dict[str, Exhibits]()
    with theme():
        for section, makers in layout(content).items():
            found[section] = {}
            for name, made, about in drafts(content, section, makers):
                if made is None or (isinstance(made, Table) and not made.rows):
                    continue
                series = "Table " if isinstance(made, Table) else "Figure "
                series += "S" if section == "Supplement" else ""
                counts[series] += 1
                label = f"{series}{counts[series]}"
                found[section][name] = standing_alone(made, label, about)
    return {section: made for section, made in found.items() if made}

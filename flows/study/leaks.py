"""Refusing a variable that gives the outcome away, because both are made of the same things."""

import re
from collections.abc import Iterable

from flows.study.catalogue import outcome_of
from flows.study.codebook import Codebook
from ml.errors import InputError

# The questions about one disease share a stem: DI3_dg, DI3_ag, DI3_pr and so on.
DISEASE_STEM = re.compile(r"d[a-z]\d+(?=_)")
# Many definitions depend on these, and every study adjusts for them.
DEMOGRAPHICS = {"age", "sex", "gender", "is_female", "ridageyr", "riagendr"}


def ingredients(codebook: Codebook, names: Iterable[str]) -> set[str]:
    """The columns and question groups that the variables are made of, here or by the survey."""
    columns = codebook.columns(names)
    if codebook.catalogue.is_table:
        return columns
    rows = codebook.catalogue.seed("definitions")
    edges = [(row["raw_column"].lower(), row["defined_from"].lower()) for row in rows]
    while more := {source for column, source in edges if column in columns} - columns:
        columns |= more
    return columns | {stem[0] for column in columns if (stem := DISEASE_STEM.match(column))}


def overlapping(codebook: Codebook, names: Iterable[str], is_for_models: bool) -> list[str]:
    """Age and sex count only where one side is made of nothing else, and never in a regression."""
    of_outcome = ingredients(codebook, outcome_of(codebook.study).any_of)

    def overlaps(own: set[str]) -> bool:
        is_strict = of_outcome <= DEMOGRAPHICS or (is_for_models and own <= DEMOGRAPHICS)
        return bool(own & (of_outcome if is_strict else of_outcome - DEMOGRAPHICS))

    return [name for name in names if overlaps(ingredients(codebook, [name]))]


def overlaps_of(codebook: Codebook) -> tuple[list[str], list[str]]:
    """Among the predictors, and among the exposure and what it is adjusted for or split by."""
    study = codebook.study
    return (
        overlapping(codebook, study.candidates, bool(study.models)),
        overlapping(codebook, study.exposure.modelled, is_for_models=False),
    )


def check(codebook: Codebook) -> None:
    study, outcome = codebook.study, outcome_of(codebook.study)
    allowed = set(study.allow_overlap) - set(outcome.any_of)
    predictors, in_regression = (
        [n for n in found if n not in allowed] for found in overlaps_of(codebook)
    )
    if predictors:
        advice = [
            f"{', '.join(predictors)} cannot predict {outcome.name}: the outcome is defined by the "
            "same columns or questions. Add this line to the study:",
            f"drop_predictors: [{', '.join(study.drop_predictors + predictors)}]",
        ]
        if usual := [name for name in predictors if codebook.columns([name]) <= DEMOGRAPHICS]:
            advice.insert(0, f"To keep {' and '.join(usual)} on purpose, use `allow_overlap`.")
        raise InputError("\n".join(advice))
    if in_regression:
        raise InputError(
            f"{', '.join(in_regression)} cannot be in the regression on {outcome.name}: the "
            "outcome is defined by the same columns or questions, so part of the association would "
            "hold by definition. Take it out of `exposure`, or keep it on purpose with this line:\n"
            f"allow_overlap: [{', '.join(study.allow_overlap + in_regression)}]"
        )

"""Choosing the weight that belongs to the parts of the survey that a study draws on."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain

from flows.study.codebook import Codebook
from flows.surveys import Survey
from flows.text import listed
from ml.errors import InputError

HOUSEHOLD_WEIGHT = "wt_hs"  # never a person's
MAIN_PARTS = ("health", "interview", "examination")
PARTS = {
    "health": "the interview and examination",
    "nutrition": "the nutrition survey",
    "oral": "the oral examination",
    "lung": "the lung function test",
    "body_composition": "the body composition test",
    "interview": "the interview",
    "examination": "the examination",
    "fasting": "the fasting subsample",
}


@dataclass(frozen=True)
class Weight:
    column: str
    reason: str  # to follow "because"


def component_of(column: str, codebook: Codebook) -> str | None:
    """Empty for a column that may have a weight of its own, and None for an unknown one."""
    for row in codebook.catalogue.seed("components"):
        if re.fullmatch(row["pattern"], column, re.IGNORECASE):
            return row["component"]
    return None


def components_of(
    columns: list[str], codebook: Codebook, in_main: Collection[str], in_sides: list[list[str]]
) -> dict[str, str]:
    """Empty where it is unclear. An unknown column passes only if no other weight is on offer."""
    survey = codebook.catalogue.survey
    usual, *_ = rows = survey.seed("weights")
    last_part = {row["weight"]: row["components"].split()[-1] for row in rows}
    has_choice = bool(set(weights_among(in_main, *in_sides, survey=survey)) - set(usual.values()))

    def of(column: str) -> str:
        holders = [side for side in in_sides if column in side and column not in in_main]
        if survey.are_weights_by_file and holders:
            own = [weights_among(side, survey=survey) for side in holders]
            if all(own):
                return last_part.get(own[0][0], "")
        if (part := component_of(column, codebook)) is not None:
            return part
        return "" if has_choice or column not in in_main else usual["components"]

    return {column: of(column) for column in columns}


def weights_among(*files: Collection[str], survey: Survey) -> list[str]:
    found = {column for file in files for column in file if column.startswith(survey.weight_prefix)}
    return sorted(found - {HOUSEHOLD_WEIGHT})


def called_for(
    names: list[str], codebook: Codebook, in_main: Collection[str], in_sides: list[list[str]]
) -> Weight:
    """The first weight that covers all the columns' parts. It refuses to guess."""
    survey = codebook.catalogue.survey
    used = sorted(codebook.columns(names) & {*in_main, *chain(*in_sides)})
    components = components_of(used, codebook, in_main, in_sides)
    unclear = [column for column, part in components.items() if not part]
    parts = set(components.values()) - {"household", ""}
    found = [row for row in survey.seed("weights") if parts <= set(row["components"].split())]
    parts = set(found[0]["components"].split()) if found else parts

    def described(part: str) -> str:
        columns = ", ".join(column for column in used if components[column] == part)
        return PARTS[part] + ("" if part in MAIN_PARTS else f" ({columns})")

    drawn_on = listed(described(part) for part in PARTS if part in parts)
    if found and not unclear:
        return Weight(found[0]["weight"], f"the study uses {drawn_on}")
    doubt = (
        f"which weight goes with {', '.join(unclear)}" if unclear else f"one weight for {drawn_on}"
    )
    offered = weights_among(in_main, *in_sides, survey=survey)
    beside = weights_among(*(side for side in in_sides if set(unclear) & set(side)), survey=survey)
    likely = [*beside, *(row["weight"] for row in found), *offered, survey.usual_weight]
    raise InputError(
        f"The codebook does not know {doubt}. Look it up in {survey.agency}'s guide, and name it "
        f"in the study, as in `weight: {likely[0]}`. The files have "
        f"{', '.join(offered) or 'no weight'}."
    )


def weight_for(codebook: Codebook, in_main: Collection[str], in_sides: list[list[str]]) -> Weight:
    """Given the names of the columns in the study's main files, and in each side file."""
    catalogue = codebook.catalogue
    if not (named := codebook.study.weight):
        found, whole = (
            called_for(names, codebook, in_main, in_sides)
            for names in (catalogue.modelled, catalogue.analysed)
        )
        if found.column != whole.column:
            raise InputError(
                f"The models call for {found.column}, but with `exposure.describe` it would be "
                f"{whole.column}, because {whole.reason}. That would change who is in the study. "
                "Describe fewer variables, or choose with `weight`."
            )
        return found
    reason = "the study names it"
    try:
        usual = called_for(catalogue.analysed, codebook, in_main, in_sides)
    except InputError:
        return Weight(named.lower(), reason)
    if usual.column != named.lower():
        reason += f", although its columns call for {usual.column}"
    return Weight(named.lower(), reason)

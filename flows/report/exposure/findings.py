"""What was found about the exposure, in words for a clinician."""

from flows.report.content import Content, Row
from flows.report.exposure.results import Exposure, odds
from flows.report.words import p_equals, sentences, when
from flows.text import counted, listed
from ml.survey.regression import CASES_PER_TERM

SIGNIFICANT = 0.05


def per_unit(exposure: Exposure) -> str:
    row, outcome = (
        exposure.estimates(exposure.last).get(None),
        exposure.content.run["outcome_label"],
    )
    if not row:
        return ""
    if row["ci_low"] is None:
        return f"For {exposure.label} and {outcome}, there is {row['note']}."
    is_yes_no, bend = (
        exposure.variable["kind"] == "binary",
        exposure.test("non_linearity")["p_value"],
    )
    verdict = "That is no clear association."
    if row["p_value"] < SIGNIFICANT:
        subject = "It went with" if is_yes_no else "Higher values went with"
        verdict = f"{subject} {'higher' if row['odds_ratio'] > 1 else 'lower'} odds."
    is_crude_too = exposure.last and not exposure.settings["adjust"][0]
    return sentences(
        f"For {exposure.label}, the odds ratio of {outcome} was {odds(row)}"
        f"{when(not is_yes_no, ' ' + exposure.unit)}, {exposure.adjusted(exposure.last)}.",
        when(bend is None or bend >= SIGNIFICANT, verdict),
        when(is_crude_too, f"Unadjusted, it was {odds(exposure.estimates(0)[None])}."),
    )


def leading(exposure: Exposure, rows: dict[float | None, Row]) -> list[float]:
    """The groups worth a sentence: those at either end of an order, or else all."""
    ends = {min(exposure.groups), max(exposure.groups)}
    others = [k for k in exposure.groups if k in rows and k != exposure.done["reference"]]
    return [level for level in others if level in ends or None not in rows]


def by_group(exposure: Exposure) -> str:
    rows, reference = exposure.estimates(exposure.last), exposure.done["reference"]
    if not (shown := leading(exposure, rows)):
        return ""
    is_ordered = None in rows
    test = exposure.test("trend" if is_ordered else "groups")["p_value"]
    named = listed(f"{odds(rows[k])} for {exposure.groups[k]['label']}" for k in shown)
    against = f"{exposure.groups[reference]['label']}, the odds ratio was {named}"
    return sentences(
        f"Against {against}."
        if is_ordered
        else f"For {exposure.label}, against {against}, {exposure.adjusted(exposure.last)}.",
        when(
            test is not None,
            f"For {'a trend' if is_ordered else 'any difference'}, {p_equals(test)}.",
        ),
    )


def shape(exposure: Exposure) -> str:
    if (p_value := exposure.test("non_linearity")["p_value"]) is None:
        return ""
    if p_value < SIGNIFICANT:
        return (
            f"The association was not a straight line ({p_equals(p_value)}), so read the curve and "
            "the groups, and not the odds ratio per unit."
        )
    return f"There was no clear departure from a straight line ({p_equals(p_value)})."


def subgroups(exposure: Exposure) -> str:
    found = exposure.content.results("association_tests", test="interaction")
    tests = dict(found["subgroup", "p_value"].drop_nulls().iter_rows())
    untested = [exposure.label_of(name) for name in found["subgroup"] if name not in tests]
    differing = [name for name, p_value in tests.items() if p_value < SIGNIFICANT]

    def named(name: str) -> str:
        return f"{exposure.label_of(name)} ({p_equals(tests[name])})"

    def estimates(name: str) -> str:
        rows = [
            row for row in exposure.in_subgroups(name) if row["level"] is None and row["ci_low"]
        ]
        each = listed(f"{odds(row)} for “{exposure.subgroup_name(row)}”" for row in rows)
        return f"The association differed by {named(name)}{when(rows, f': {each}')}."

    alike = [named(name) for name in tests if name not in differing]
    return sentences(
        *map(estimates, differing),
        when(
            differing and len(tests) > 1,
            f"That is among {len(tests)} tests, with no correction for their number.",
        ),
        when(
            alike,
            f"{'It' if differing else 'The association'} did not clearly differ by "
            f"{listed(alike, 'or')}.",
        ),
        when(
            untested, f"The data were too few to test for a difference by {listed(untested, 'or')}."
        ),
    )


def complete_cases(exposure: Exposure) -> str:
    """The figures that the findings lead with, without imputation."""
    rows = exposure.estimates(exposure.last, "complete_case_associations")
    if not exposure.done["imputations"] or not rows:
        return ""
    unit = when(exposure.variable["kind"] != "binary", f" {exposure.unit}")
    named = [odds(rows[None]) + unit] if None in rows else []
    named += [f"{odds(rows[k])} for {exposure.groups[k]['label']}" for k in leading(exposure, rows)]
    return (
        f"Among the {exposure.done['complete']['people']:,} people with every covariate, the odds "
        f"ratio was {listed(named)}."
    )


def people(exposure: Exposure) -> str:
    done = exposure.done
    unknown = exposure.content.run["eligible"] - done["with_exposure"]["people"]
    size, cases = done["analysed"]["people"], done["analysed"]["cases"]
    return sentences(
        f"The odds ratios rest on {size:,} people, with {counted(cases, 'case')}.",
        when(
            unknown,
            f"Left out, as their exposure is unknown: {counted(unknown, 'person')}.",
        ),
        exposure.gaps,
        when(
            min(cases, size - cases) < CASES_PER_TERM * done["terms"],
            f"There are under {CASES_PER_TERM} {'cases' if 2 * cases <= size else 'non-cases'} for "
            f"each of the largest model's {done['terms']} terms, so its intervals may be too "
            "narrow.",
        ),
    )


def findings(content: Content) -> list[str]:
    exposure = Exposure.of(content)
    parts = (per_unit, by_group, shape, subgroups, people, complete_cases) if exposure else ()
    return [text for part in parts if exposure and (text := part(exposure))]

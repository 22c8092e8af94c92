"""Methods: the exposure, its regressions, and their missing values."""

from flows.report.content import Content
from flows.report.exposure.results import Exposure
from flows.report.methods.inference import imputing, names_of_tests
from flows.report.words import amount, mid_sentence, sentences, when
from flows.study.exposure import USUAL_GROUPS
from flows.text import counted, listed


def definition(exposure: Exposure) -> str:
    content, done, variable = exposure.content, exposure.done, exposure.variable
    labels = "; ".join(group["label"] for group in exposure.groups.values())
    asked = exposure.settings["groups"] or USUAL_GROUPS
    entered = {
        "continuous": f"It was analysed {exposure.unit}, and in {len(exposure.groups)} groups "
        + (f"cut at {content.weighted}quantiles" if done["is_by_quantile"] else "with fixed limits")
        + f": {labels}.",
        "ordinal": f"It was analysed as a score, and by level ({labels}).",
        "categorical": f"It was analysed by category ({labels}).",
    }
    tests = names_of_tests(content, "exposure_characteristics")
    return sentences(
        content.introducing(
            f"The exposure was {mid_sentence(content.labels[done['variable']])}", variable
        ),
        entered.get(variable["kind"], ""),
        exposure.own_quantiles,
        when(
            done["is_by_quantile"] and len(exposure.groups) != asked,
            f"Tied values merged some of the {asked} groups that were planned.",
        ),
        f"The groups were described by {content.weighted}means and percentages, without imputation"
        + when(tests, f", and compared by {listed(f'the {name}' for name in tests)}")
        + ".",
    )


def regressions(exposure: Exposure) -> str:
    content, done, settings = exposure.content, exposure.done, exposure.settings
    kinds = {content.variables[name]["kind"] for names in settings["adjust"] for name in names}
    models = (
        f"{exposure.model_name(k)} was {exposure.adjusted(k)}."
        for k, names in enumerate(settings["adjust"])
        if names
    )
    last = "crude model" if not settings["adjust"][-1] else exposure.model_name(exposure.last)
    split_by = content.results("association_tests", test="interaction")["subgroup"].to_list()
    return sentences(
        f"Odds ratios came from {content.weighted}logistic regressions on the same "
        f"{done['analysed']['people']:,} people ({counted(done['analysed']['cases'], 'case')}).",
        *models,
        when(
            done["constant"],
            f"We left out {listed(map(exposure.label_of, done['constant']))}, which did not vary.",
        ),
        when(kinds & {"ordinal", "categorical"}, "Covariates with levels were entered by level."),
        when(
            done["cuts"], f"The test for trend scored each group by its {content.weighted}median."
        ),
        when(
            content.results("exposure_curve").height,
            f"In {last}, the shape was examined with a restricted cubic spline, with knots at "
            f"{listed(map(amount, done['knots'] or []))}, and non-linearity by a test of its cubic "
            "terms.",
        ),
        when(
            split_by,
            f"{last[0].upper() + last[1:]} was fitted again within each level of "
            f"{listed(map(exposure.label_of, split_by))}. Interaction was "
            "tested by adding product terms to the model for everyone.",
        ),
        "Standard errors were "
        + (
            "from Taylor linearisation, with each subset as a domain of the whole design."
            if content.has_design
            else "robust."
        ),
        f"Intervals and Wald tests had {done['degrees']:,} degrees of freedom"
        + when(content.has_psus, ", the PSUs less the strata")
        + when(split_by, ", or those of the subgroup")
        + ". No correction was made for multiple tests.",
    )


def missing_values(exposure: Exposure) -> str:
    content, done = exposure.content, exposure.done
    unknown = content.run["eligible"] - done["with_exposure"]["people"]
    lacking = done["with_exposure"]["people"] - done["complete"]["people"]
    opening = sentences(
        f"Of the eligible people, {unknown:,} had no value for the exposure and were left out."
        if unknown
        else "Every eligible person had a value for the exposure.",
        f"Of those who had one, {lacking:,} lacked a covariate."
        if lacking
        else "Nobody lacked a covariate.",
    )
    if not done["imputations"]:
        return sentences(opening, when(lacking, "They were left out."))
    return sentences(
        opening,
        imputing(content, done["imputations"], "the exposure and its groups, the other covariates"),
        "Degrees of freedom were reduced as by Barnard and Rubin, and tests of several terms were "
        "pooled as by Li, Raghunathan and Rubin. As a sensitivity analysis, the models were fitted "
        f"again to the {done['complete']['people']:,} complete cases.",
    )


def sections(content: Content) -> dict[str, str]:
    if not (exposure := Exposure.of(content)):
        return {}
    parts = {
        "Exposure": definition,
        "Associations": regressions,
        "Missing exposure and covariates": missing_values,
    }
    return {heading: write(exposure) for heading, write in parts.items()}

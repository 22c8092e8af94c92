"""Methods: performance, importance, description and odds ratios, and their intervals."""

from flows.report.content import Content
from flows.report.words import capital, sentences, when
from flows.text import counted, listed
from ml.fitted import RECOMMENDED
from ml.replicates import FEWEST_DEGREES


def cross_validation(content: Content) -> str:
    done = content.steps["cross-validate"]
    if "left_out" in done:
        return (
            "Performance was measured on the test set. There was no nested cross-validation, as "
            f"{done['left_out']}."
        )
    folds = (
        "Performance was measured on the later years. Within the training years, we also used "
        f"nested cross-validation over their {done['folds']} folds."
        if content.is_temporal
        else "Performance was measured by nested cross-validation, with the test set and the "
        f"training folds as {done['folds']} outer folds."
    )
    return (
        f"{folds} The whole procedure, from preparation to an out-of-fold threshold, was run "
        f"without each outer fold. So each of the {done['people']:,} people was predicted once, by "
        "a model that had not seen them. For discrimination, a prediction was expressed as its "
        "percentile among all of that model's predictions."
    )


def baselines(content: Content) -> str:
    described = {
        "logistic": "the logistic regression alone",
        "age_sex": f"a logistic regression on {content.basics}",
        "framingham": "the Framingham general cardiovascular score (D'Agostino et al. 2008), among "
        "those aged 30 to 74 who had all its inputs",
    }
    named = [described[model] for model, _ in content.compared[1:]]
    return when(named, f"The baselines were: {'; '.join(named)}.")


def intervals(content: Content) -> str:
    done, outer = content.steps["evaluate"], content.steps["cross-validate"]
    if done["as_percentiles"]:
        return (
            "Each row counted as one person, and 95% intervals were percentiles of "
            f"{done['replicates']:,} bootstrap resamples of the rows."
        )
    strata = when(content.design_columns["stratum"], " within strata")
    degrees = {"the test set": done["degrees"], "cross-validation": outer.get("degrees")}
    enough = [f"{d:,} in {name}" for name, d in degrees.items() if d and d >= FEWEST_DEGREES]
    few = [name for name, d in degrees.items() if d is not None and d < FEWEST_DEGREES]
    return sentences(
        when(content.has_weights, "All measures were weighted."),
        when(
            enough,
            f"Standard errors came from {done['replicates']:,} {when(content.has_psus, 'Rao–Wu ')}"
            f"bootstrap replicates of {content.units}{strata}. The 95% intervals used Student's t "
            f"(degrees of freedom: {listed(enough)}), on the logit scale for proportions.",
        ),
        when(
            outer.get("degrees", 0) >= FEWEST_DEGREES,
            "Cross-validated standard errors were enlarged for the dependence between folds, by a "
            f"factor estimated from how far their models disagreed ({outer.get('widening', 1):.2f} "
            "for the recommended model).",
        ),
        when(
            few,
            f"No intervals are given for {listed(few, 'or')}, with under {FEWEST_DEGREES} degrees "
            "of freedom.",
        ),
    )


def performance(content: Content) -> str:
    return sentences(cross_validation(content), baselines(content), intervals(content))


def refitting(content: Content) -> str:
    done = content.steps["refit"]
    if "left_out" in done:
        return f"It has no intervals, as {done['left_out']}."
    return (
        f"For its intervals, the model was refitted to {done['refits']} random halves of the "
        f"{done['psus']:,} training {content.units}. Each half chose the models' shares"
        f"{when(content.fact('train recommended', 'can_retune'), ' and hyperparameters')} again "
        "from its own out-of-fold predictions, and repeated the variable selection. The refits' "
        "mean squared deviation was added to the variance from sampling the test people. A "
        "predictor's rank could be any not taken by those whose share differed from its own at the "
        "5% level."
    )


def importance(content: Content) -> str:
    done = content.steps[f"explain {RECOMMENDED}"]
    is_everyone = done["people"] == content.flow["test"]["people"]
    return sentences(
        "We explained the recommended model's output by interventional Shapley additive "
        f"explanations (SHAP) for {'all' if is_everyone else 'a random'} {done['people']:,} test "
        f"people, against the {content.weighted}training population. The values were approximated "
        f"from {done['paths'][RECOMMENDED]} chosen pairs of a background person and an order of "
        f"the predictors, with an estimated error of {done['error'][RECOMMENDED]:.1%} per person. "
        f"Importance was the {content.weighted}mean absolute value, as a share of the total.",
        refitting(content),
        "A direction was stated if the SHAP values rose or fell steadily with the predictor (a "
        "correlation of 0.5 or more) and its odds ratio's interval lay on the same side of 1.",
        when(
            content.fact("refit", "refits"),
            "Unless the odds ratio pointed the other way, it was also enough that the direction "
            "held in 90% of refits and Boruta confirmed the predictor.",
        ),
    )


def names_of_tests(content: Content, table: str = "characteristics") -> list[str]:
    """Without a design, a design-based test is one with a robust standard error."""
    names = content.results(table)["test"].drop_nulls().unique().sort()
    if not content.has_design:
        names = names.str.replace("design-based|Rao-Scott", "robust")
    return [name.removesuffix(" test") + " test" for name in names]


def published_standard(content: Content) -> str:
    used, bands = (content.fact("prevalence", key) for key in ("standard_bands", "all_bands"))
    if not used:
        return ""
    ends = dict(zip(bands, [f"–{age - 1}" for age in bands[1:]] + [" and over"], strict=True))
    youngest, survey = content.fact("cohort", "ages")[0], content.survey
    return (
        f"The {survey.agency} standard is {survey.standard_population}, in the age bands "
        + listed(f"{age}{ends[age]}" for age in used)
        + when(youngest < bands[0], f", without those under {bands[0]}")
        + "."
        + when(
            used != bands or youngest > bands[0],
            " This study does not cover all adult ages, so the figure cannot be set beside "
            f"{survey.agency}'s.",
        )
    )


def imputing(content: Content, count: int, variables: str) -> str:
    design = [
        variables,
        "the outcome",
        when(content.has_weights, "the weight"),
        when(content.has_psus, "the PSU"),
    ]
    return (
        f"We made {count} imputations by chained equations, with predictive mean matching on "
        f"{listed(filter(None, design))}, and pooled them by Rubin's rules."
    )


def description(content: Content) -> str:
    rows, prevalence = content.results("characteristics"), content.results("prevalence")
    tests = names_of_tests(content)
    return sentences(
        when(
            len(rows),
            f"Cases and non-cases were described by {content.weighted}means and percentages, "
            "without imputation.",
        ),
        when(tests, f"They were compared by {listed(f'the {name}' for name in tests)}."),
        when(content.is_by_row, "Both counted each row as an independent person."),
        when(rows["note"].count(), f"No test was made on too few {content.units} or cases."),
        when(
            prevalence["ci_low"].count(),
            "Prevalence had logit intervals, from "
            + ("Taylor linearisation." if content.has_design else "its robust standard error."),
        ),
        when(
            prevalence["standardised"].count(),
            "It was also standardised directly to the age bands of all eligible people.",
        ),
        when(prevalence[content.survey.standard].count(), published_standard(content)),
    )


def odds_ratios(content: Content) -> str:
    done, rows = content.steps.get("odds ratios"), content.results("odds_ratios")
    if not done:
        return ""
    if not done["variables"]:
        return f"No odds ratios could be estimated ({'; '.join(rows['note'].unique().sort())})."
    gaps = f"Of the eligible people, {done['incomplete']:,} lacked a value."
    if done["imputations"]:
        gaps += " " + imputing(content, done["imputations"], "the other predictors")
    else:
        gaps = f"{gaps} They were left out." if done["incomplete"] else "Nobody lacked a value."
    return sentences(
        f"Odds ratios came from a {content.weighted}logistic regression of {done['people']:,} "
        f"people ({counted(done['cases'], 'case')}) on "
        f"{counted(len(done['variables']), 'predictor')}"
        f"{when(len(done['variables']) > 1, ', each adjusted for the others')}.",
        gaps,
        when(
            done["has_trends"],
            "Ordinal predictors were entered as trends, and in further models by level.",
        ),
        capital(
            "standard errors were "
            + ("from Taylor linearisation" if content.has_design else "robust")
            + when(done["corrects_leverage"], ", corrected for leverage as the cases were few")
            + f". Intervals had {done['degrees']:,} degrees of freedom"
            + when(done["imputations"], ", reduced for imputation as by Barnard and Rubin")
            + "."
        )
        if rows["ci_low"].count()
        else "",
        when(rows["note"].count(), "The table says why any estimate or interval was left out."),
    )

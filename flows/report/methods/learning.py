"""Methods: how variables were prepared and selected, and how models were fitted."""

from typing import Any

from flows.report.content import Content
from flows.report.findings import make_up
from flows.report.words import model_label, sentences, when
from flows.text import counted, listed
from ml.procedure import ENSEMBLE

# By the classes that a fitted estimator was made of.
ESTIMATORS = {
    "MLPClassifier": "a multilayer perceptron (MLP)",
    "GroupNystroem LinearSVC PlattScaled": (
        "a support vector machine (SVM) with the squared hinge loss, on a Nyström approximation of "
        "the radial kernel around the means of small groups of people, with Platt scaling"
    ),
    "SVC PlattScaled": "a support vector machine (SVM) with an exact kernel and Platt scaling",
    "RandomForestClassifier": "a random forest",
    "LGBMClassifier": "gradient-boosted trees (LightGBM)",
    "Splines LogisticRegression": "a penalised logistic regression on restricted cubic splines",
}
VARIANTS = {
    "selected_balanced": "with selection and balancing",
    "selected": "with selection",
    "balanced": "with balancing",
}
MAIN = "train recommended"


def estimator(name: str, classes: list[str]) -> str:
    return ESTIMATORS.get(" ".join(classes), f"{model_label(name)} ({', '.join(classes)})")


def use_of_weights(fit: dict[str, Any]) -> str:
    share = fit["share_of_weights"]
    return {0: "ignored the weights", 1: "used the weights, rounded to whole copies"}.get(
        share, f"used {share:.0%} of the weights' variation"
    )


def preparation(content: Content) -> str:
    fit = content.steps[MAIN]
    kinds = {content.variables[name]["kind"] for name in fit["variables"]}
    return sentences(
        "For the models, preparation was learned from training people alone, and anew in each "
        "fold.",
        f"Missing values, which occurred in {counted(fit['with_gaps'], 'predictor')}, were filled "
        f"with the {content.weighted}median"
        f"{when('categorical' in kinds, ' or the commonest category')}."
        if fit["with_gaps"]
        else "No predictor had missing values among them.",
        when(fit["flagged"], f"Indicators of a missing value were added for {fit['flagged']}."),
        when(
            (fewest := fit.get("fewest_people", 1)) > 1,
            f"Each predictor was limited to the range that {fewest} people reached"
            + when("categorical" in kinds, ", and rarer categories had no indicator")
            + ".",
        ),
        when(
            fit["transformed"],
            "We winsorised and Yeo–Johnson transformed "
            f"{counted(fit['transformed'], 'measurement')}.",
        ),
        when(kinds & {"continuous", "ordinal"}, "Numeric predictors were standardised."),
        when("categorical" in kinds, "Unordered categories had an indicator for each level."),
    )


def tuning(fit: dict[str, Any]) -> str:
    if max(fit["candidates"].values()) == 1:
        return "Hyperparameters were fixed in advance."
    is_raced = fit["folds_for_all"] < fit["folds"]
    folds = f"{fit['folds_for_all']} of the" if is_raced else "the"
    return (
        "Each model's hyperparameters were chosen by the area under the receiver operating "
        f"characteristic curve (AUC) in {folds} {fit['folds']} folds, from "
        f"{sum(fit['candidates'].values()):,} candidates in all."
    )


def recommended(content: Content) -> str:
    fit = content.steps[MAIN]
    models = [estimator(*pair) for pair in fit["estimators"].items()]
    is_chosen = content.settings["fitting"]["survey_weights"] is None and content.is_duplicated
    non_cases, used = fit["people"][0], fit["rows"][0]
    on_test = content.fact("evaluate", "threshold_from") == "test"
    return sentences(
        f"We fitted these models to the {counted(len(fit['variables']), 'available predictor')}, "
        f"without selection or class balancing: {'; '.join(models)}.",
        tuning(fit),
        when(
            content.has_weights,
            f"The fits {use_of_weights(fit)}{when(is_chosen, ', as cross-validation favoured')}.",
        ),
        when(
            used < non_cases,
            f"A sample of {used:,} of the {non_cases:,} non-cases stood in for all. It favoured "
            "those at high risk, and was reweighted by the inverse of each one's chance.",
        ),
        "The models were combined by non-negative ridge regression on their out-of-fold "
        f"predictions. The recommended model was {make_up(content)}.",
        f"Its probabilities were recalibrated on {content.weighted}out-of-fold predictions."
        if fit["is_calibrated"]
        else "Its probabilities were not recalibrated.",
        "The threshold maximised the geometric mean of sensitivity and specificity (G-mean) in "
        f"{'the test set' if on_test else 'out-of-fold predictions'}.",
    )


def selection(content: Content) -> str:
    done = content.steps["select"]
    removed = {
        "largest": "the one with the largest",
        "least_useful": "from each collinear set the one least missed by Akaike's criterion",
    }[done["vif_drops"]]
    data = "balanced training data" if done["on_balanced_rows"] else "training data"
    trees = {"boosted": "boosted trees", "forest": "a random forest"}.get(done["learner"])
    trial = (
        f"{trees} to four fifths of the {data}, and counted a hit when a predictor's mean absolute "
        "SHAP value on the rest"
        if trees
        else f"a ridge logistic regression to the {data}, with any steps, curves, missing-value "
        "indicators and interactions that had passed score tests, and counted a hit when a "
        "predictor's sum of squared SHAP values"
    )
    limit, forced = f"{done['max_vif']:g}", [content.labels[name] for name in done["always"]]
    is_fallback = not done["confirmed"]
    return sentences(
        f"Selection began with {counted(done['candidates'], 'candidate predictor')}.",
        when(
            done["unavailable"],
            f"It left out {done['unavailable']} as constant or "
            f"{'absent from a year' if content.is_survey else 'empty'}.",
        ),
        f"While a variance inflation factor (VIF) reached {limit}, we removed {removed}, "
        f"{done['collinear']} in all."
        if done["collinear"]
        else f"None was removed for a variance inflation factor (VIF) of {limit} or more.",
        f"We then ran {done['trials']:,} Boruta trials. Each fitted {trial} exceeded that of every "
        "shuffled copy. A predictor was confirmed if its hit rate exceeded one half by a one-sided "
        f"binomial test at {done['alpha']:g}, with Bonferroni's correction.",
        when(forced, f"Neither step could drop {listed(forced, 'or')}."),
        f"Boruta confirmed none, so the {done['kept']} that passed VIF were used in their place."
        if is_fallback
        else f"Boruta confirmed {done['confirmed']}"
        + when(done["kept"] > done["confirmed"], f", and {done['kept']} were kept in all")
        + ".",
        "The recommended model did not depend on this selection.",
    )


def variants(content: Content) -> str:
    fits = {v: content.steps[f"train {v}"] for v in VARIANTS if f"train {v}" in content.steps}
    main, classifiers = content.steps[MAIN], listed(map(model_label, content.classifiers))
    ways = [VARIANTS[variant] for variant in fits]
    ways += ["with neither"] if fits and "plain" in content.settings["variants"] else []
    own_estimators = [
        f"{VARIANTS[variant].capitalize()}, the best {model_label(name)} was "
        f"{estimator(name, parts)}."
        for variant, fit in fits.items()
        for name, parts in fit["estimators"].items()
        if parts != main["estimators"][name]
    ]
    own_weights = [
        f"The fits {VARIANTS[variant]} {use_of_weights(fit)}."
        for variant, fit in fits.items()
        if content.has_weights and fit["share_of_weights"] != main["share_of_weights"]
    ]
    balancing: dict[str, Any] = next(
        (fit["balancing"] for fit in fits.values() if fit["balancing"]), {}
    )
    target = "twice the smaller" if balancing.get("target") == "two_to_one" else "half of all rows"
    return sentences(
        f"For comparison, we also evaluated {classifiers} singly on the test set"
        f"{when(ways, ': ' + '; '.join(ways))}.",
        when(ENSEMBLE in main["combinations"], "The ensemble was their plain mean."),
        when(
            balancing,
            f"Within each fold, balancing undersampled the larger class to at most {target}, and "
            "filled up the smaller by the synthetic minority oversampling technique (SMOTE).",
        ),
        when(balancing.get("keep_codes"), "Each made value was moved to the nearest real one."),
        *own_estimators,
        *own_weights,
    )

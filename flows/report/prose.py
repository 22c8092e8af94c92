"""The findings in plain words, and a methods section from the run's own settings and counts."""

import json

from flows.report.content import (
    BASELINES,
    NO_SIGNAL,
    VARIANTS,
    Content,
    direction_in_words,
    estimate_of,
    model_label,
    model_name,
)
from ml.balancing import ROWS_UNTHINNED
from ml.procedure import RECOMMENDED
from ml.selection.stage import KEPT_ANYWAY
from ml.settings import BUDGETS

# Often changed by the disease itself, or by its treatment.
CONSEQUENCES = (
    "is_on_pressure_medicine",
    "is_on_lipid_medicine",
    "total_cholesterol",
    "poor_self_rated_health",
    "has_limited_activity",
    "is_former_smoker",
    "is_employed",
)


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def recommended_in_words(content: Content) -> str:
    if content.recommended[0] != RECOMMENDED:
        return f"{model_name(*content.recommended)}, which had the highest cross-validated AUC"
    shares = json.loads(content.results("models", model=RECOMMENDED)["parameters"].item())
    parts = [f"{model_label(m)} ({s:.0%})" for m, s in shares.items() if m != "survey_weights"]
    return f"a weighted mean of {listed(parts)}, on all available variables and without balancing"


def findings(content: Content) -> list[str]:
    run, best = content.run, content.recommended
    prevalence = content.results("prevalence", domain="all").row(0, named=True)
    sensitivity, specificity, ppv = (
        content.metric(best, m, "g_mean")["estimate"] or 0
        for m in ("sensitivity", "specificity", "ppv")
    )
    lines = [
        f"Of {run['eligible']:,} eligible people, {run['cases']:,} were cases "
        f"({run['outcome_label']}). In the population that they represent, that is "
        f"{estimate_of(prevalence, 1, 100)} in every 100.",
        f"The recommended model is {recommended_in_words(content)}. On people it had never seen, "
        f"its AUC was {estimate_of(content.metric(best, 'auc'))}, where 0.5 is chance and 1 is "
        f"perfect. It found {sensitivity:.0%} of cases and cleared {specificity:.0%} of "
        f"non-cases. Of those it flagged, {ppv:.0%} were cases.",
    ]
    for row in content.results("comparisons", model=best[0], variant=best[1]).to_dicts():
        if row["versus_model"] in BASELINES[:2] and row["ci_low"] is not None:
            verdict = (
                "better than"
                if row["ci_low"] > 0
                else "worse than"
                if row["ci_high"] < 0
                else "not clearly different from"
            )
            lines.append(
                f"It was {verdict} the {model_label(row['versus_model']).lower()} model: a "
                f"difference in AUC of {estimate_of(row)}."
            )
    top = content.report("table_4").head(5).to_dicts()
    named = [f"{r['label']} ({direction_in_words(r, content.classifiers)})" for r in top]
    lines.append(
        f"The classifiers relied most on {listed(named)}. The brackets say what goes with a "
        "higher value or a yes."
    )
    lines += [NO_SIGNAL] * content.is_near_chance
    lines.append(
        "This is case finding, not a forecast: the outcome is something that people already have. "
        "Associations are not causes. People who fall ill may, for example, stop drinking."
    )
    if later := [
        content.labels[v] for v in content.results("selection")["variable"] if v in CONSEQUENCES
    ]:
        lines.append(
            "Several predictors are often consequences of disease or its treatment: "
            f"{listed(later)}. They help to find cases and say nothing of causes."
        )
    return lines


def data_section(content: Content) -> str:
    run, settings = content.run, content.settings
    flow = {row["step"]: row for row in content.results("flow").to_dicts()}
    if run["years"]:
        source = "synthetic files that imitate" if run["is_synthetic"] else "the files of"
        factors = content.results("years")["pooling_factor"].drop_nulls()
        text = (
            f"We pooled {source} the Korea National Health and Nutrition Examination Survey, "
            f"{run['years']} ({flow['pooled']['people']:,} people). Each year's weights were "
            "multiplied by its share of the total duration of fieldwork "
            f"({listed([f'{f:.4g}' for f in factors.unique().sort()])})."
        )
    else:
        text = f"We analysed a prepared table of {run['people']:,} people."
    if content.is_duplicated:
        text += (
            " People were duplicated in proportion to their weights, by largest remainder, to "
            f"{flow['duplicated']['rows']:,} rows."
        )
    population = settings["population"]
    rules = [
        f"aged {population[key]:g} or {word}"
        for key, word in (("min_age", "over"), ("max_age", "under"))
        if population[key] is not None
    ]
    rules += [population["sex"]] * (population["sex"] != "all") + [
        "with a weight and a known outcome"
    ]
    components = content.results("variables").filter("is_outcome")["label"]
    return text + (
        f" Those {', '.join(rules)} were eligible: {run['eligible']:,} people, of whom "
        f"{run['cases']:,} were cases. The outcome was {run['outcome_label']}, defined as any of: "
        f"{'; '.join(components)}."
    )


def split_section(content: Content) -> str:
    split, flow = (
        content.settings["split"],
        {r["step"]: r for r in content.results("flow").to_dicts()},
    )
    fitting = content.settings["fitting"]
    how = {
        "psu": (
            "Whole primary sampling units (PSUs) went to the test set with probability "
            f"{split['test_share']:g}"
        ),
        "temporal": f"The years from {split['test_from']} formed the test set"
        if split["test_from"]
        else "The latest years formed the test set",
        "rows": (
            f"Rows went to the test set with probability {split['test_share']:g}, and people with "
            "a copy there were removed from training"
        ),
    }[split["method"]]
    return (
        f"{how} (seed {content.settings['seed']}). This left {flow['train']['people']:,} people "
        f"for training and {flow['test']['people']:,} for testing. Training "
        f"{'rows' if split['method'] == 'rows' else 'PSUs'} were divided into {split['folds']} "
        "folds. Within each fold, missing values were filled with the training median or mode"
        + ", and flagged where at least ten people had them" * fitting["flag_missing"]
        + ". Measurements were "
        + "winsorised, Yeo–Johnson transformed and " * fitting["reduce_skew"]
        + "standardised."
    )


def selection_section(content: Content) -> str:
    rows, settings = content.results("selection"), content.settings["selection"]
    dropped = {reason: len(rows.filter(dropped_by=reason)) for reason in ("availability", "vif")}
    removed = {
        "largest": "the variable with the largest variance inflation factor",
        "least_useful": "from each collinear set the variable least missed by Akaike's criterion",
    }[settings["vif_drops"]]
    trees = {"boosted": "boosted trees", "forest": "a random forest"}.get(settings["learner"])
    data = "balanced training rows" if settings["on_balanced_rows"] else "training data"
    trial = (
        f"{trees} to four fifths of the {data}, and counted a hit when a variable's mean absolute "
        "SHAP value on the rest"
        if trees
        else f"a ridge logistic regression to the {data}, with the steps, curves, missing-value "
        "flags and interactions that had passed score tests, and counted a hit when a variable's "
        "sum of squared SHAP values"
    )
    forced = [content.labels[name] for name in settings["always"]]
    return (
        f"Of {len(rows)} candidate predictors, {dropped['availability']} were constant or absent "
        f"from some year. We removed {removed} until no variance inflation factor reached "
        f"{settings['max_vif']:g} ({dropped['vif']} removed). We then ran "
        f"{rows['trials'].max()!s} Boruta trials. Each fitted {trial} exceeded that of every "
        "shuffled copy. A variable was kept if its hit rate exceeded one half by a one-sided "
        f"binomial test at {settings['alpha']:g}, with Bonferroni's correction. "
        + f"Exempt from both steps: {listed(forced)}. " * bool(forced)
        + (
            "None passed, so all that passed VIF were kept."
            if KEPT_ANYWAY in rows["detail"]
            else f"{rows['is_kept'].sum()} were kept."
        )
    )


def training_section(content: Content) -> str:
    settings, tuning = content.settings, content.results("tuning")
    names = [model_label(m) for m in settings["models"]] + ["their mean"] * settings["ensemble"]
    evaluation, budget = settings["evaluation"], BUDGETS[settings["effort"]]
    text = (
        f"We fitted {listed(names)} in the variants "
        f"{listed([VARIANTS[v] for v in settings['variants']])} (S, with selection; B, with "
        f"balancing). Hyperparameters were chosen by mean fold AUC from {len(tuning)} candidates "
        "in all"
    )
    text += (
        ", of which the weaker were dropped after the first folds."
        if tuning["folds"].n_unique() > 1
        else "."
    )
    if any(
        '"C"' in p and "kernel" not in p
        for p in content.results("models", model="svm")["parameters"]
    ):
        text += (
            " The SVM used a Nyström approximation of the radial kernel and the squared hinge loss."
        )
    if any("balanced" in variant for variant in settings["variants"]):
        target = {"two_to_one": "twice the smaller", "midpoint": "half of all rows"}[
            settings["balancing"]["target"]
        ]
        text += (
            f" Balancing undersampled the larger class to {target} and then filled the smaller by "
            "SMOTE, within each fold."
        )
    used = {json.loads(p).get("survey_weights", 1) for p in content.results("models")["parameters"]}
    if settings["fitting"]["survey_weights"] is None and content.is_duplicated:
        text += (
            " How far the fits followed the duplicated cohort's weights, from not at all (0) to "
            "fully (1), was chosen by cross-validation: "
            f"{listed([f'{share:g}' for share in sorted(used)])}."
        )
    trained = content.results("flow", step="train")["people"].item()
    if budget.controls_per_case and trained > ROWS_UNTHINNED:
        text += (
            " Without balancing, non-cases beyond "
            f"{budget.controls_per_case} per case could be left out at random, and the rest "
            "reweighted to the true prevalence."
        )
    text += (
        " Probabilities were recalibrated on weighted out-of-fold predictions."
        * evaluation["calibrate"]
    )
    chosen_on = {"folds": "out-of-fold predictions", "test": "the test set"}[
        evaluation["threshold_from"]
    ]
    return (
        f"{text} The threshold maximised the G-mean on {chosen_on}. "
        f"The recommended model was {recommended_in_words(content)}."
        + " Its weights came from non-negative ridge regression on out-of-fold predictions."
        * (content.recommended[0] == RECOMMENDED)
    )


def evaluation_section(content: Content) -> str:
    settings, versions = content.settings, json.loads(content.run["versions"])
    count = settings["evaluation"]["replicates"]
    intervals = (
        (
            f"Metrics were computed on duplicated rows, with percentile intervals from {count:,} "
            "resamples of rows."
        )
        if settings["split"]["method"] == "rows"
        else "Metrics used one row per person and the pooled weights. Percentile intervals came "
        f"from {count:,} Rao–Wu bootstrap replicates of PSUs within strata, with the test set "
        "as a domain of the whole design."
    )
    baselines = [model_label(model) for model, _ in content.headline if model in BASELINES]
    query = "select count(distinct participant_id) from results.shap_values where run_id = ?"
    ((explained,),) = content.connection.execute(query, [content.run["run_id"]]).fetchall()
    return (
        f"{intervals} {f'The baselines were: {listed(baselines)}. ' * bool(baselines)}Prevalence "
        "and odds ratios used Taylor linearisation. Interventional SHAP values of each "
        f"classifier's output were computed for {explained:,} test people, against the weighted "
        f"training population. We used knhanes-cvd {versions['knhanes-cvd']}, scikit-learn "
        f"{versions['scikit-learn']}, LightGBM {versions['lightgbm']} and svy {versions['svy']}."
    )


def methods(content: Content) -> dict[str, str]:
    return {
        "Data and participants": data_section(content),
        "Split and preparation": split_section(content),
        "Variable selection": selection_section(content),
        "Models": training_section(content),
        "Evaluation and explanation": evaluation_section(content),
    }

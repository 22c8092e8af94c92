"""The findings, in words for a clinician."""

import json

from flows.report.content import Content
from flows.report.exposure import findings as of_exposure
from flows.report.external import text as of_validation
from flows.report.external.results import validations
from flows.report.words import (
    estimate_of,
    model_label,
    model_name,
    sentences,
    when,
)
from flows.text import counted, listed
from ml.fitted import RECOMMENDED

TOP = 5
# Often changed by the disease itself, or by its treatment.
CONSEQUENCES = (
    "is_on_pressure_medicine",
    "is_on_lipid_medicine",
    "total_cholesterol",
    "poor_self_rated_health",
    "has_limited_activity",
    "is_former_smoker",
    "is_employed",
    "poor_general_health",
    "was_in_hospital",
    "has_work_limitation",
    "needs_walking_aid",
    "has_memory_problems",
    "has_had_chest_pain",
    "has_had_long_chest_pain",
    "has_breathlessness",
)


def make_up(content: Content) -> str:
    """Of the recommended model."""
    if content.recommended[0] != RECOMMENDED:
        return model_name(*content.recommended)
    shares = json.loads(content.results("models", model=RECOMMENDED)["parameters"].item())
    del shares["survey_weights"]
    if len(shares) == 1:
        return f"{model_label(*shares)} alone, since the others added nothing"
    return "a blend of " + listed(f"{model_label(m)} ({s:.0%})" for m, s in shares.items())


def population(content: Content) -> str:
    run, found = content.run, content.results("prevalence", domain="all").row(0, named=True)
    unknown = content.unknown_outcomes
    return sentences(
        f"Of {run['eligible']:,} eligible {content.who}, {run['cases']:,} were cases. "
        f"{'Weighted to the population, that' if content.has_weights else 'That'} is "
        f"{estimate_of(found, 1, 100)} in every 100.",
        when(unknown, f"Left out, as their outcome is unknown: {counted(unknown, 'person')}."),
        content.shortfall,
    )


def performance(content: Content) -> str:
    headline, model = content.headline, content.recommended
    found, cleared, right = (
        headline.metric(model, name)["estimate"] for name in ("sensitivity", "specificity", "ppv")
    )
    name = when(model[0] != RECOMMENDED, f", {content.name_of(model)},")
    return sentences(
        f"The recommended model{name} was tested on people it had never seen, in {headline.where}.",
        f"Its area under the curve (AUC) was {estimate_of(headline.metric(model, 'auc'))}, where "
        f"0.5 is chance and 1 is perfect. It flagged {found:.0%} of cases and cleared "
        f"{cleared:.0%} of non-cases.",
        "" if right is None else f"Of those it flagged, {right:.0%} were cases.",
    )


def against_baselines(content: Content) -> str:
    found = []
    baselines = {"logistic": "logistic regression", "age_sex": f"{content.basics} alone"}
    for name, words in baselines.items():
        gain = content.headline.gain(content.recommended, name)
        if gain["ci_low"] is None:
            continue
        verdict = "not clearly different from"
        if gain["ci_low"] > 0 or gain["ci_high"] < 0:
            verdict = "better than" if gain["ci_low"] > 0 else "worse than"
        found.append(f"It was {verdict} {words}: its AUC differed by {estimate_of(gain)}.")
    return sentences(*found)


def top_factors(content: Content) -> str:
    if content.factors.is_empty():  # 0.2.0 could recommend a baseline, and explained none
        return "This run did not rank the recommended model's factors. A new run does."
    named = (f"{r['label']} ({r['finding']})" for r in content.factors.head(TOP).to_dicts())
    return (
        f"The model relied most on {listed(named)}. The brackets say what goes with a higher "
        "value or a yes."
    )


def ties(content: Content) -> str:
    """The top factors in tiers. Each tier is clearly ahead of all that follow."""
    if not (rows := content.factors.to_dicts()):
        return ""
    if not rows[0]["refits"]:
        reason = content.fact("refit", "left_out")
        return f"How far this order is due to chance is unknown{when(reason, f': {reason}')}."
    ranks, top = {row["variable"]: row["rank"] for row in rows}, rows[:TOP]
    said, tier, reach = [], [], set[int]()
    for row in top:
        tier.append(row)
        reach |= {ranks[name] for name in row["tied_with"]}
        lower = sum(rank > row["rank"] for rank in reach)
        if lower and row is not top[-1]:
            continue
        named = [f"{r['label']} (rank {r['rank_low']}–{r['rank_high']})" for r in tier]
        named += [f"{counted(lower, 'factor')} ranked lower"] if lower else []
        if len(named) > 1:
            said.append(f"These cannot all be told apart in importance: {listed(named)}.")
        elif len(rows) > 1:
            said.append(f"Rank {row['rank']} clearly goes to {row['label']}.")
        tier, reach = [], set()
    return sentences(*said)


def weak_signal(content: Content) -> str:
    low = content.headline.metric(content.recommended, "auc")["ci_low"]
    return when(
        low is not None and low <= 0.5,
        "The model did not clearly beat chance, so read little into its ranking of factors.",
    )


def sample_size(content: Content) -> str:
    rows = content.results("sample_size")
    if rows.is_empty():
        return ""
    had = f"The model was trained on {counted(rows['people'][0], 'person')}"
    if rows["needed"].has_nulls():
        return f"{had}. At an AUC of chance, no number would meet Riley's criteria for sample size."
    needed = rows["needed"].to_numpy().max()
    if rows["is_met"].all():
        return f"{had}, which meets Riley's criteria for sample size ({needed:,})."
    return f"{had}. Riley's criteria ask for {needed:,}, so it is too small a sample to rely on."


def overlap(content: Content) -> str:
    names = content.fact("inputs", "overlapping") or []
    labels = listed(content.variables[name]["label"] for name in names)
    return when(
        names,
        f"The outcome is defined partly by the same measurements as {labels}, so some of that "
        "association holds by definition.",
    )


def cautions(content: Content) -> str:
    if not content.has_models:
        return "Associations are not causes. In a survey, the outcome may have come first."
    if not content.is_survey:
        return "Associations are not causes. Check that no predictor is a result of the outcome."
    later = [r["label"] for r in content.factors.to_dicts() if r["variable"] in CONSEQUENCES]
    return sentences(
        "This is case finding, not a forecast: the outcome is something that people already have. "
        "Associations are not causes, since people who fall ill may change their habits.",
        when(later, f"These often follow from disease or its treatment: {listed(later)}."),
    )


def findings(content: Content) -> list[str]:
    of_models = (performance, against_baselines, top_factors, ties, weak_signal, sample_size)
    texts = [
        population(content),
        *(part(content) for part in of_models if content.has_models),
        *map(of_validation.finding, validations(content)),
        *of_exposure.findings(content),
        overlap(content),
        cautions(content),
    ]
    return list(filter(None, texts))

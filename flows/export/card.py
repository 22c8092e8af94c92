"""The model card: whom a model is for, how well it did, and what to give it."""

import json
import textwrap

from flows.report.content import Content
from flows.report.external.results import Validation, validations
from flows.report.findings import make_up, sample_size, weak_signal
from flows.report.performance_tables import MEASURES, measured
from flows.report.words import amount, estimate_of, sentences, when
from flows.scoring.guide import fields
from flows.scoring.stored import Stored
from ml.anonymity import FEWEST_PEOPLE


def purpose(stored: Stored, content: Content) -> list[str]:
    is_recommended = (stored.name, stored.variant) == content.recommended
    version = json.loads(content.run["versions"])["knhanes-cvd"]
    return [
        "It gives the probability that a person is already a case. It "
        "forecasts nothing, shows no causes, and is not approved for decisions about patients.",
        f"It is {make_up(content) if is_recommended else f'{stored.name} ({stored.variant})'}, "
        f"from run {stored.run_id} of knhanes-cvd {version}.",
        "Use: knhanes score people.csv --out scores.csv --model-file THIS_FILE",
    ]


def population(stored: Stored, content: Content) -> list[str]:
    training, required = content.flow["train"], stored.study.population.require
    who = {"female": "women", "male": "men"}.get(stored.study.population.sex, "people")
    if ages := stored.model.training_range.get("age"):
        who += f", nearly all aged {amount(ages[0])} to {amount(ages[1])},"
    return [
        sentences(
            f"It was trained on {training['people']:,} {who} of "
            f"{content.source if content.is_survey else 'a prepared table'}, of whom "
            f"{training['cases']:,} were cases.",
            content.case_definition,
            content.weighting,
            content.shortfall,
        ),
        *(f"Required: {label} ({formula})." for label, formula in required.items()),
    ]


def has_enough(row: dict[str, int]) -> bool:
    return min(row["cases"], row["people"] - row["cases"]) >= FEWEST_PEOPLE


def described(one: Validation) -> str:
    """A table's name stays on this machine."""
    table = f"a {when(one.row['is_synthetic'], 'synthetic ')}table of {one.row['people']:,} people"
    return one.source if one.row["survey"] else table


def performance(stored: Stored, content: Content) -> list[str]:
    key, model = (stored.name, stored.variant), stored.model
    results = content.headline if key in content.compared else content.test
    auc = results.metric(key, "auc")
    if not has_enough(auc):
        return [f"Not given, as {results.where} had too few cases or non-cases."]
    intervals = (
        "with 95% intervals" if auc["ci_low"] is not None else "in too few PSUs for intervals"
    )
    external = [
        f"Validated on {described(one)}: AUC "
        f"{estimate_of(one.metric('auc'))}, calibration slope "
        f"{estimate_of(one.metric('calibration_slope'), 2)}, intercept "
        f"{estimate_of(one.metric('calibration_intercept'), 2)}."
        for one in validations(content)
        if (one.row["model_run_id"], one.recommended) == (stored.run_id, key)
        and has_enough(one.row)
    ]
    return [
        f"In {results.where}, on {auc['people']:,} people, {intervals}:",
        *(f"  {name}: {measured(results, key, m)}" for m, (name, *_) in MEASURES.items()),
        f"People are flagged from a probability of {model.probability(model.threshold):.1%}.",
        *(external or ["It has not been validated on another population."]),
        sentences(sample_size(content), weak_signal(content)),
    ]


def variables(stored: Stored) -> list[str]:
    lines = []
    for field in fields(stored):
        low, high = map(amount, stored.model.training_range[field.variable])
        lines.append(
            sentences(
                f"{field.line}.",
                when(field.definition, f"{field.definition}."),
                when(field.kind == "continuous", f"Trained on {low} to {high}."),
            )
        )
    return lines


def card_of(stored: Stored, content: Content) -> str:
    sections = {
        f"Model card: {content.run['outcome_label']}": content.warnings + purpose(stored, content),
        "Population": population(stored, content),
        "Performance": performance(stored, content),
        "Variables": variables(stored),
        "Privacy": [
            "The file holds no person's row. Every leaf and kernel centre rests on "
            f"{FEWEST_PEOPLE} or more people, and ranges leave out the most extreme. Reasons are "
            "given against simulated people."
        ],
    }
    lines = [line for title, texts in sections.items() for line in (title.upper(), *texts, "")]
    return "\n".join(
        textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False) for line in lines
    )

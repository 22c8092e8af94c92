"""The few lines that end a run."""

import textwrap

from flows.report import findings
from flows.report.changes import changes
from flows.report.content import Content
from flows.report.exposure import findings as of_exposure
from flows.report.words import estimate_of, number, when
from flows.text import counted
from flows.warehouse.database import Connection

ROW = "{:<18}{:<23}{:<13}{:<13}{}"


def performance(content: Content) -> list[str]:
    results = content.headline
    lines = [
        f"Performance in {results.where}. AUC is the area under the curve, where 0.5 is chance.",
        ROW.format("Model", "AUC (95% CI)", "Sensitivity", "Specificity", ""),
    ]
    for key in content.compared:
        auc = results.metric(key, "auc")
        rates = (number(results.metric(key, m)["estimate"]) for m in ("sensitivity", "specificity"))
        remark = when(key == content.recommended, "recommended") or when(
            key[0] == "framingham", f"{auc['people']:,} people aged 30-74"
        )
        lines.append(ROW.format(content.name_of(key), estimate_of(auc), *rates, remark).rstrip())
    return [*lines, "Every classifier and variant, on the test set, is in report.table_2."]


def factors(content: Content) -> list[str]:
    lines = ["Top factors of the recommended model (associations, not causes):"]
    for row in content.factors.head(findings.TOP).to_dicts():
        ranks = when(row["refits"], f" (rank {row['rank_low']}–{row['rank_high']})")
        lines.append(f"  {row['rank']}. {row['label']}: {row['finding']}{ranks}")
    return lines + list(filter(None, [findings.ties(content), findings.weak_signal(content)]))


def of_models(content: Content) -> list[str]:
    selection = content.steps["select"]
    kept = f"{selection['kept']} of {selection['candidates']} kept" + when(
        selection["always"], f", of which selection.always lists {len(selection['always'])}"
    )
    return [
        f"Variables: {kept if selection['confirmed'] else 'none confirmed by selection'}. The "
        f"recommended model uses {len(content.factors)}.",
        findings.sample_size(content),
        "",
        *performance(content),
        "",
        *factors(content),
    ]


def summary(connection: Connection) -> str:
    content = Content(connection)
    run, prevalence = content.run, content.results("prevalence", domain="all").row(0, named=True)
    reason = content.fact("inputs", "weight_reason")
    lines = [
        *content.warnings,
        f"Study {run['study']}, run {run['run_id']}: {run['outcome_label']}, "
        f"{run['years'] or 'prepared table'}",
        f"Cohort: {run['people']:,} people, {run['eligible']:,} eligible, {run['cases']:,} cases. "
        f"Prevalence {estimate_of(prevalence, 2, 100)}%.",
        f"Weight: {run['weight'] or 'none'}{when(reason, f', because {reason}')}.",
        *(of_models(content) if content.has_models else []),
    ]
    if not content.has_models and (adjusted := content.fact("odds ratios", "variables")):
        lines.append(
            f"The odds ratios of {counted(len(adjusted), 'predictor')} are in results.odds_ratios."
        )
    if found := [*of_exposure.findings(content), *filter(None, [findings.overlap(content)])]:
        lines += ["", *found]
    if changed := changes(content):
        lines += ["", f"Since run {run['previous_run_id']}:", *(f"  {line}" for line in changed)]
    lines += ["", *(f"Note: {note}" for note in content.notes)]
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in lines).rstrip()

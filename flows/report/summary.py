"""The few lines that end a run, and say what changed since the last."""

import textwrap

import polars as pl

from flows.report.content import (
    NO_SIGNAL,
    VARIANT_KEY,
    Content,
    direction_in_words,
    estimate_of,
    model_name,
    number,
)
from flows.warehouse.database import Connection

TOP = 5
ROW = "{:<24}{:<8}{:<22}{:<7}{:<7}{}"
NOTABLE_DRIFT = 0.2  # standard deviations


def arrow(row: dict[str, float], digits: int, scale: float = 1) -> str:
    return " -> ".join(
        number(row[key] and row[key] * scale, digits) for key in ("previous", "latest")
    )


def changes(content: Content) -> list[str]:
    rows = content.report("year_on_year")
    if rows.is_empty():
        return []
    lines, both = [], rows.drop_nulls(["previous", "latest"])

    def each(source: pl.DataFrame = both, **equal: str) -> list[dict]:
        return source.filter(**equal).to_dicts()

    lines += [f"Eligible people: {arrow(r, 0)}" for r in each(topic="cohort", measure="eligible")]
    lines += [f"Prevalence (%): {arrow(r, 2, 100)}" for r in each(topic="prevalence", item="all")]
    for measure, name in (("auc", "AUC"), ("calibration_slope", "Calibration slope")):
        if found := each(topic="performance", measure=measure):
            lines.append(f"{name}: " + ", ".join(f"{r['item']} {arrow(r, 3)}" for r in found))
        for r in each(topic="temporal_validation", measure=measure):
            lines.append(
                f"{name} of the previous model on {r['item']}: {number(r['latest'])} (on its test "
                f"set, {number(r['previous'])})"
            )
    kept = rows.filter(topic="variable", measure="is_kept").with_columns(
        pl.col("previous", "latest").fill_null(0)
    )
    for word, side in (
        ("gained", pl.col("latest") > pl.col("previous")),
        ("lost", pl.col("latest") < pl.col("previous")),
    ):
        lines.append(f"Variables {word}: {', '.join(kept.filter(side)['item']) or 'none'}")
    if len(drift := rows.filter(topic="drift")):
        large = drift.filter(pl.col("standardised_change").abs() > NOTABLE_DRIFT).to_dicts()
        listed = [
            f"{r['item']} {r['standardised_change']:+.2f} in {r['survey_year']}" for r in large
        ]
        lines.append(
            f"Drift over {NOTABLE_DRIFT} standard deviations: {', '.join(listed) or 'none'}"
        )
    moved = both.filter(
        pl.col("change") != 0, pl.min_horizontal("previous", "latest") <= 10, topic="shap_rank"
    )
    listed = [f"{r['item']} {arrow(r, 0)}" for r in moved.sort("latest").to_dicts()]
    return [*lines, f"SHAP ranks that moved in the top ten: {', '.join(listed) or 'none'}"]


def summary(connection: Connection) -> str:
    content = Content(connection)
    run, prevalence = content.run, content.results("prevalence", domain="all").row(0, named=True)
    selection = content.results("selection")
    forced = len(content.settings["selection"]["always"])
    of_them = f", of which selection.always lists {forced}" * bool(forced)
    cv_aucs = {
        (m, v): auc
        for m, v, auc in content.results("models")["model", "variant", "cv_auc"].iter_rows()
    }
    lines = [
        *content.warnings,
        f"Study {run['study']}, run {run['run_id']}: {run['outcome_label']}, "
        f"{run['years'] or 'prepared table'}",
        f"Cohort: {run['people']:,} people, {run['eligible']:,} eligible, {run['cases']:,} cases. "
        f"Prevalence {estimate_of(prevalence, 2, 100)}%.",
        f"Variables: {selection['is_kept'].sum()} of {len(selection)} kept{of_them}.",
        "",
        ROW.format("Model", "CV AUC", "Test AUC (95% CI)", "Sens.", "Spec.", ""),
    ]
    for key in content.headline:
        rates = (
            number(content.metric(key, m, "g_mean")["estimate"])
            for m in ("sensitivity", "specificity")
        )
        remark = (
            "recommended" if key == content.recommended else "ages 30-74" * (key[0] == "framingham")
        )
        auc = estimate_of(content.metric(key, "auc"))
        lines.append(
            (ROW.format(model_name(*key), number(cv_aucs.get(key)), auc, *rates, remark)).rstrip()
        )
    lines += [
        VARIANT_KEY,
        "",
        "Top factors by mean |SHAP| (associations with existing disease, not causes):",
    ]
    for row in content.report("table_4").head(TOP).to_dicts():
        lines.append(
            f"  {row['rank']}. {row['label']}: {direction_in_words(row, content.classifiers)}"
        )
    lines += [f"  {NO_SIGNAL}"] * content.is_near_chance
    if changed := changes(content):
        lines += ["", f"Since run {run['previous_run_id']}:", *(f"  {line}" for line in changed)]
    lines += ["", *(f"Note: {note}" for note in content.notes)]
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in lines).rstrip()

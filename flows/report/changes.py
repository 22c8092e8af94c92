"""What has changed since the last comparable run."""

import json
from typing import Any

import polars as pl

from flows.report.content import Content
from flows.report.words import number

NOTABLE_DRIFT = 0.2  # standard deviations
LONGEST_VALUE = 60  # characters


def arrow(row: dict[str, float], digits: int, scale: float = 1) -> str:
    return " -> ".join(
        number(row[key] and row[key] * scale, digits) for key in ("previous", "latest")
    )


def differences(before: dict[str, Any], after: dict[str, Any], within: str = "") -> list[str]:
    """Of the settings that both runs have, under their keys in a study file."""
    found = []
    for key in (key for key in after if key in before and before[key] != after[key]):
        old, new = before[key], after[key]
        if (
            isinstance(old, dict)
            and isinstance(new, dict)
            and key not in ("variables", "categories", "require")
        ):
            found += differences(old, new, f"{key}.")
            continue
        change = " -> ".join(json.dumps(v, ensure_ascii=False).replace('"', "") for v in (old, new))
        found.append(within + (f"{key} {change}" if len(change) <= LONGEST_VALUE else key))
    return found


def causes(content: Content) -> list[str]:
    """Other than the data."""
    query = "select settings, versions from results.runs where run_id = ?"
    ((settings, versions),) = content.connection.execute(
        query, [content.run["previous_run_id"]]
    ).fetchall()
    changed = differences(json.loads(settings), content.settings)
    software = differences(json.loads(versions), json.loads(content.run["versions"]))
    lines = [f"Settings changed: {'; '.join(changed) or 'none'}"]
    return [*lines, f"Software changed: {'; '.join(software)}"] if software else lines


def changes(content: Content) -> list[str]:
    rows = content.report("year_on_year")
    if rows.is_empty():
        return []
    lines, both = causes(content), rows.drop_nulls(["previous", "latest"])
    query = "select variable, label from results.variables where run_id = ?"
    labels = dict(content.connection.execute(query, [content.run["previous_run_id"]]).fetchall())
    labels |= {name: row["label"] for name, row in content.variables.items()}

    def each(**equal: str) -> list[dict[str, Any]]:
        return both.filter(**equal).to_dicts()

    lines += [f"Eligible people: {arrow(r, 0)}" for r in each(topic="cohort", measure="eligible")]
    lines += [f"Prevalence (%): {arrow(r, 2, 100)}" for r in each(topic="prevalence", item="all")]
    lines += [
        f"Odds ratio of {labels[r['item']]}, last model: {arrow(r, 3)}"
        for r in each(topic="association")
    ]
    if not content.has_models:
        return lines
    for measure, name in (("auc", "AUC"), ("calibration_slope", "Calibration slope")):
        for topic, where in (
            ("cross_validation", "cross-validation"),
            ("performance", "the test set"),
        ):
            for r in each(topic=topic, measure=measure, item=content.recommended[0]):
                lines.append(f"{name} of the recommended model in {where}: {arrow(r, 3)}")
        for r in each(topic="temporal_validation", measure=measure):
            lines.append(
                f"{name} of the previous model on {r['item']}: {number(r['latest'])} (on its test "
                f"set, {number(r['previous'])})"
            )
    kept = rows.filter(topic="variable", measure="is_kept").fill_null(0)
    for word, sign in (("gained", 1), ("lost", -1)):
        names = kept.filter(pl.col("latest") - pl.col("previous") == sign)["item"]
        lines.append(
            f"Variables {word} by selection: {', '.join(labels[n] for n in names) or 'none'}"
        )
    if len(drift := rows.filter(topic="drift")):
        large = [
            f"{labels[r['item']]} {r['standardised_change']:+.2f}"
            + (f" in {r['survey_year']}" if r["survey_year"] else "")
            for r in drift.filter(pl.col("standardised_change").abs() > NOTABLE_DRIFT).to_dicts()
        ]
        lines.append(
            f"Drift over {NOTABLE_DRIFT} standard deviations: {', '.join(large) or 'none'}"
        )
    if (ranks := both.filter(topic="shap_rank")).is_empty():
        return lines
    moved = ranks.filter(pl.col("change") != 0, pl.min_horizontal("previous", "latest") <= 10)
    named = [f"{labels[r['item']]} {arrow(r, 0)}" for r in moved.sort("latest").to_dicts()]
    return [*lines, f"Ranks that moved in the top ten: {', '.join(named) or 'none'}"]

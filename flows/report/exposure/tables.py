"""Table 1 by exposure, and its odds ratios."""

import polars as pl

from flows.report.cohort_tables import described_cell, left_blank
from flows.report.content import Content, Row
from flows.report.exhibit import INDENT, Table
from flows.report.exposure.results import Exposure, odds
from flows.report.methods.inference import names_of_tests
from flows.report.words import capital, number, p_value, sentences, when
from flows.text import listed

TESTS = {"trend": "p for trend", "groups": "p for any difference"}


def by_exposure(content: Content) -> Table | None:
    if not (exposure := Exposure.of(content)):
        return None
    source, levels = content.results("exposure_characteristics"), [None, *exposure.groups]
    labels = content.labels | {"outcome": capital(content.run["outcome_label"])}

    def cells(rows: pl.DataFrame, spread: float | None) -> list[str]:
        found = {row["exposure_level"]: row for row in rows.to_dicts()}
        return [
            described_cell(r["people"], r["estimate"], r["std_dev"], spread)
            if (r := found.get(k))
            else "–"
            for k in levels
        ]

    rows = []
    for own in source.partition_by("variable"):
        first = own.row(0, named=True)
        name, further = first["variable"], [number(first["missing"], 0), p_value(first["p_value"])]
        if first["level"] is None:
            rows.append([labels[name], *cells(own, first["std_dev"]), *further])
            continue
        rows.append([labels[name], *[""] * len(levels), *further])
        for level in own.partition_by("level"):
            rows.append(
                [
                    INDENT + content.value_in_words(name, level["level"][0]),
                    *cells(level, None),
                    "",
                    "",
                ]
            )
    sizes = [f"{group['label']}, n = {group['people']:,}" for group in exposure.groups.values()]
    tests = names_of_tests(content, "exposure_characteristics")
    return Table(
        f"Characteristics of {content.who}, by {exposure.label}",
        ["Variable", f"All, n = {exposure.done['analysed']['people']:,}", *sizes, "Missing", "p"],
        rows,
        sentences(
            capital(
                f"{content.weighted}mean (SD), or people ({content.weighted}%), among those with a "
                "value."
            ),
            when(
                exposure.done["is_by_quantile"],
                f"The groups are cut at {content.weighted}quantiles.",
            ),
            exposure.own_quantiles,
            when(tests, f"Tests: {listed(tests)}."),
            left_blank(source, lambda row: labels[row["variable"]]),
        ),
    )


def models_side_by_side(
    exposure: Exposure, title: str, tables: tuple[str, str], gaps: str
) -> Table:
    content, adjustments = exposure.content, range(exposure.last + 1)
    models = [exposure.estimates(adjustment, tables[0]) for adjustment in adjustments]

    def line(name: str, level: float | None) -> list[str]:
        first = models[0][level]
        return [name, f"{first['cases']:,}/{first['people']:,}", *(odds(m[level]) for m in models)]

    def name_of(row: Row) -> str:
        level = exposure.unit if row["level"] is None else exposure.groups[row["level"]]["label"]
        return f"“{level}” in {exposure.model_name(row['adjustment'])}"

    rows = []
    if exposure.variable["kind"] == "binary" and tables[0] == "associations":
        no, yes = (f"{group['cases']:,}/{group['people']:,}" for group in exposure.groups.values())
        rows += [["No", no, *["1 (reference)"] * len(models)], ["Yes", yes, *line("", None)[2:]]]
    elif None in models[0]:
        rows.append(line(capital(exposure.unit), None))
    if None in models[0]:
        rows.append([INDENT + "p", "", *(p_value(model[None]["p_value"]) for model in models)])
    rows += [line(group["label"], k) for k, group in exposure.groups.items() if k in models[0]]
    for test, name in TESTS.items():
        found = [exposure.test(test, tables[1], adjustment=k) for k in adjustments]
        if found[0]["test"]:
            rows.append([INDENT + name, "", *(p_value(row["p_value"]) for row in found)])
    everyone = content.results(tables[0]).filter(pl.col("subgroup").is_null())
    return Table(
        title,
        [
            content.labels[exposure.done["variable"]],
            "Cases / people",
            *map(exposure.model_name, adjustments),
        ],
        rows,
        sentences(
            f"Odds ratios (95% CI) from {content.weighted}logistic regression, on the same people "
            "in every model.",
            *(
                f"{exposure.model_name(k)} is {exposure.adjusted(k)}."
                for k in adjustments
                if exposure.settings["adjust"][k]
            ),
            exposure.own_quantiles,
            gaps,
            left_blank(everyone, name_of),
        ),
    )


def associations(content: Content) -> Table | None:
    if not (exposure := Exposure.of(content)):
        return None
    tables = "associations", "association_tests"
    return models_side_by_side(exposure, f"Odds ratios by {exposure.label}", tables, exposure.gaps)


def complete_cases(content: Content) -> Table | None:
    exposure, tables = Exposure.of(content), ("complete_case_associations", "complete_case_tests")
    if not exposure or not exposure.done["imputations"] or content.results(tables[0]).is_empty():
        return None
    title = f"Odds ratios by {exposure.label}, among people with every covariate"
    return models_side_by_side(exposure, title, tables, "Nothing is imputed.")


def in_subgroups(content: Content) -> Table | None:
    if not (exposure := Exposure.of(content)):
        return None

    def name_of(row: Row) -> str:
        level = "" if row["level"] is None else f": {exposure.groups[row['level']]['label']}"
        return exposure.subgroup_name(row) + level

    rows, notes = [], []
    for name in exposure.settings["subgroups"]:
        heading, test = exposure.subgroup_heading(name), exposure.test("interaction", subgroup=name)
        rows.append([heading, "", "", "", p_value(test["p_value"])])
        rows += [
            [
                INDENT + name_of(r),
                f"{r['cases']:,}/{r['people']:,}",
                odds(r),
                p_value(r["p_value"]),
                "",
            ]
            for r in exposure.in_subgroups(name)
        ]
        notes.append(when(test["note"], f"{heading}: {test['note']}."))
    source = content.results("associations").drop_nulls("subgroup")
    return Table(
        f"Odds ratios by {exposure.label} in subgroups",
        ["Subgroup", "Cases / people", "Odds ratio (95% CI)", "p", "p for interaction"],
        rows,
        sentences(
            about_subgroups(exposure),
            left_blank(source, lambda r: f"{exposure.label_of(r['subgroup'])} “{name_of(r)}”"),
            *notes,
        ),
    )


def about_subgroups(exposure: Exposure) -> str:
    unit = when(exposure.variable["kind"] != "categorical", f" {exposure.unit},")
    return (
        f"Odds ratios are{unit} {exposure.adjusted(exposure.last)}, and fitted within each "
        "subgroup. People whose subgroup is unknown are in none."
    )

"""Tables about who was studied."""

from collections.abc import Callable

import polars as pl

from flows.report.content import TOP_CODED_AGE, Content, Row
from flows.report.exhibit import INDENT, Table
from flows.report.methods.inference import names_of_tests, published_standard
from flows.report.words import (
    CRUDE,
    DOMAINS,
    STANDARDISED,
    capital,
    estimate_of,
    number,
    p_value,
    sentences,
    when,
)
from flows.text import listed


def described_cell(
    people: int, estimate: float, std_dev: float | None, spread: float | None
) -> str:
    """A count with its share, or a mean with as many decimals as its row's spread calls for."""
    if spread is None:
        return f"{people:,} ({estimate:.1%})"
    digits = 0 if spread >= 300 else 1 if spread >= 3 else 2 if spread >= 0.1 else 4
    return f"{number(estimate, digits)} ({number(std_dev, digits)})"


def side_by_side(
    content: Content, source: pl.DataFrame, sides: tuple[str, str], more: Callable[[Row], list[str]]
) -> list[list[str]]:
    """Two groups' descriptions. `more` gives the further cells of a variable's first row."""

    def cell(row: Row, side: str, kind: str) -> str:
        spread = max(row[f"{name}_std_dev"] for name in sides) if kind == "continuous" else None
        people, estimate, std_dev = (
            row[f"{side}_{key}"] for key in ("people", "estimate", "std_dev")
        )
        return described_cell(people, estimate, std_dev, spread)

    rows = []
    for group in source.partition_by("variable"):
        first = group.row(0, named=True)
        name, further = first["variable"], more(first)
        kind = content.variables[name]["kind"]
        if first["level"] is None:
            rows.append([content.labels[name], *(cell(first, s, kind) for s in sides), *further])
            continue
        rows.append([content.labels[name], "", "", *further])
        for row in group.to_dicts():
            level = INDENT + content.value_in_words(name, row["level"])
            rows.append([level, *(cell(row, s, kind) for s in sides), *[""] * len(further)])
    return rows


def left_blank(rows: pl.DataFrame, name: Callable[[Row], str]) -> str:
    """The rows' notes, each with those that it applies to."""

    def said(own: pl.DataFrame) -> str:
        who = listed(dict.fromkeys(map(name, own.to_dicts())))
        return f"{capital(own['note'][0])}{when(len(own) < len(rows), f' ({who})')}."

    return sentences(*map(said, rows.drop_nulls("note").partition_by("note")))


def table_1(content: Content) -> Table:
    def more(row: Row) -> list[str]:
        difference = number(row["standardised_difference"], 2)
        return [number(row["missing"], 0), difference, p_value(row["p_value"])]

    source, run = content.report("table_1"), content.run
    sizes = run["eligible"] - run["cases"], run["cases"]
    others, cases = (when(not content.is_by_row, f" (n = {size:,})") for size in sizes)
    counts = "duplicated rows (%)" if content.is_by_row else f"people ({content.weighted}%)"
    tests = names_of_tests(content)
    return Table(
        f"Characteristics of {content.who}",
        ["Variable", f"Non-cases{others}", f"Cases{cases}", "Missing", "Std. diff.", "p"],
        side_by_side(content, source, ("non_case", "case"), more),
        sentences(
            content.case_definition,
            capital(f"{content.weighted}mean (SD), or {counts}, among those with a value."),
            "Std. diff. is the standardised difference.",
            when(tests, f"Tests: {listed(tests)}."),
            left_blank(source, lambda row: row["label"]),
        ),
    )


def exclusions(content: Content) -> Table:
    included = content.flow["eligible"]["people"]
    excluded = content.unknown_outcomes
    return Table(
        "People who were included, and those excluded for an unknown outcome",
        ["Variable", f"Included (n = {included:,})", f"Excluded (n = {excluded:,})", "Std. diff."],
        side_by_side(
            content,
            content.results("exclusions"),
            ("included", "excluded"),
            lambda row: [number(row["standardised_difference"], 2)],
        ),
        capital(
            f"{content.weighted}mean (SD), or people ({content.weighted}%), among those with a "
            "value. Std. diff. is the standardised difference."
        ),
    )


def definitions(content: Content) -> Table:
    def meaning(name: str, row: Row) -> str:
        levels = [label for (of, _), label in content.levels.items() if of == name]
        kind = {"binary": "Yes or no", "continuous": "Measurement", "ordinal": "In order: "}
        is_top_coded = name == "age" and content.is_age_top_coded
        return sentences(
            f"{kind.get(row['kind'], 'Categories: ')}{'; '.join(levels)}.",
            content.meaning_of(row),
            when(is_top_coded, f"{TOP_CODED_AGE} stands for {TOP_CODED_AGE} or over."),
        )

    def role(name: str, row: Row) -> str:
        exposure = content.settings.get("exposure", {})
        roles = {
            "Outcome": row["is_outcome"],
            "Exposure": name == exposure.get("variable"),
            "Covariate": any(name in names for names in exposure.get("adjust", [])),
            "Subgroup": name in exposure.get("subgroups", []),
            "Predictor": row["is_predictor"],
        }
        others = (
            "Described" if name in exposure.get("describe", []) else when(row["formula"], "Input")
        )
        return ", ".join(role for role, has_it in roles.items() if has_it) or others

    variables = sorted(content.variables.items(), key=lambda item: not item[1]["is_outcome"])
    rows = [
        [content.labels[name], role(name, row), meaning(name, row), row["raw_columns"] or "–"]
        for name, row in variables
        if role(name, row)
    ]
    header = ["Variable", "Role", "Definition", "Columns in the files"]
    return Table("Definitions of the variables", header, rows, text_columns=4)


def prevalence(content: Content) -> Table:
    def group(row: Row) -> str:
        level, ages = row["level"], content.fact("cohort", "ages")
        if (
            row["domain"] == "age_band"
            and ages
            and level[:2].isdigit()
            and int(level[:2]) < ages[0]
        ):
            level = f"{ages[0]:.0f}{level[2:]}"  # the youngest band starts where the study does
        return DOMAINS[row["domain"]] + when(row["domain"] != "all", f": {level}")

    source = content.results("prevalence")
    if len(source.filter(domain="year")) == 1:
        source = source.filter(pl.col("domain") != "year")
    columns = {capital(f"{content.weighted}prevalence, % (95% CI)"): CRUDE}
    name = content.survey.standard
    published = name, f"{name}_low", f"{name}_high"
    standards = {
        "Age-standardised, % (95% CI)": STANDARDISED,
        f"{content.survey.standard_label} standard, % (95% CI)": published,
    }
    columns |= {name: keys for name, keys in standards.items() if source[keys[0]].count()}
    rows = [
        [
            group(r),
            f"{r['people']:,}",
            f"{r['cases']:,}",
            *(estimate_of(r, 2, 100, keys) for keys in columns.values()),
        ]
        for r in source.to_dicts()
    ]
    return Table(
        "Prevalence",
        ["Group", "People", "Cases", *columns],
        rows,
        sentences(
            when(content.has_weights, "Counts are unweighted, so they give other percentages."),
            when(
                STANDARDISED in columns.values(),
                "Age-standardised is to the age bands of all eligible people.",
            ),
            when(published in columns.values(), published_standard(content)),
            left_blank(source, group),
        ),
    )

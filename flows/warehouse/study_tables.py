"""A study's settings, as the rows of `raw` from which dbt starts."""

from collections.abc import Collection

from flows.ingest.coding import number_for
from flows.study.catalogue import Catalogue, outcome_of
from flows.study.definitions import Correction, Variable
from flows.study.settings import Study

Rows = list[dict[str, object]]


def key_of(column: str) -> str:
    """A raw column's name in `raw.answers`, where the keys' names are taken."""
    is_taken = column.lower() in ("record_id", "survey_year", "source_id")
    return column.lower() + ("_" if is_taken else "")


def own_variables(catalogue: Catalogue) -> Rows:
    def limits(variable: Variable) -> dict[str, float | None]:
        values = variable.meanings.values()
        if variable.kind == "continuous":
            return {"minimum": variable.minimum, "maximum": variable.maximum}
        return {"minimum": min(values), "maximum": max(values)}

    return [
        {
            "variable": name,
            "label": variable.label or name,
            "unit": variable.unit,
            "kind": "condition" if name in catalogue.requirements else variable.kind,
            "formula": variable.formula or None,
            **limits(variable),
        }
        for name, variable in catalogue.own.items()
    ]


def own_codebook(catalogue: Catalogue, years: list[int], plain: Collection[str]) -> dict[str, Rows]:
    """The columns and codes of the study's own variables and corrections, for each year."""
    study = catalogue.study
    sources: dict[tuple[str, int], dict[str, object]] = {}
    codes: dict[tuple[str, int, float], dict[str, object]] = {}
    entries: list[tuple[str, Variable | Correction]] = list(catalogue.own.items())
    entries += [(fix.variable, fix) for fix in study.corrections]
    for name, entry in (pair for pair in entries if pair[0] not in plain):
        for year in (year for year in years if not entry.years or year in entry.years):
            if entry.column:
                key = key_of(entry.column)
                column = entry.column if key == entry.column.lower() else key
                sources[name, year] = {"raw_column": column, "is_plain": False}
            labels = entry.levels if isinstance(entry, Variable) else {}
            listed = entry.meanings if isinstance(entry, Variable) else entry.codes
            for code, value in (*listed.items(), *((code, None) for code in entry.missing)):
                codes[name, year, number_for(code, study, entry.column or "")] = (
                    {"missing_reason": "no_answer"}
                    if value is None
                    else {"value": value, "meaning": labels.get(code, f"{value:g}")}
                )
    for name in plain:
        sources |= {(name, year): {"raw_column": name, "is_plain": True} for year in years}
    return {
        "own_sources": [
            {"variable": v, "survey_year": y, **row} for (v, y), row in sources.items()
        ],
        "own_codes": [
            {"variable": v, "survey_year": y, "code": c, **row} for (v, y, c), row in codes.items()
        ],
    }


def settings_row(study: Study, survey: str) -> dict[str, object]:
    return {
        "survey": survey,
        "seed": study.seed,
        "min_age": study.population.min_age,
        "max_age": study.population.max_age,
        "is_female": {"female": 1, "male": 0}.get(study.population.sex),
        "copies_per_row": study.copies_per_row,
        "split_method": study.split.method,
        **study.split.model_dump(exclude={"method"}),
    }


def study_tables(
    catalogue: Catalogue, wanted: list[str], years: list[int], plain: Collection[str]
) -> dict[str, Rows]:
    """The `plain` variables come already recoded, in columns of their own names."""
    study, components = catalogue.study, outcome_of(catalogue.study).any_of
    return own_codebook(catalogue, years, plain) | {
        "study": [settings_row(study, catalogue.key)],
        "own_variables": own_variables(catalogue),
        "study_variables": [
            {
                "variable": name,
                "is_predictor": name in study.candidates,
                "is_outcome": name in components,
                "sort_order": place,
            }
            for place, name in enumerate(wanted)
        ],
        "formula_inputs": [
            {"variable": name, "input_variable": used, "is_required": is_required}
            for name, inputs in catalogue.formula_inputs.items()
            for used, is_required in inputs.items()
        ],
        "requirements": [
            {"requirement_number": number, "label": label, "variable": name}
            for number, (name, label) in enumerate(catalogue.requirements.items(), 1)
        ],
    }

"""Which variables and columns a study needs, and whether it may use them."""

import re
from collections.abc import Iterable

from flows.project import declarations, seed
from flows.study.settings import Outcome, Study, Variable
from flows.text import suggestion
from ml.errors import InputError
from ml.settings import FRAMINGHAM_VARIABLES

GROUPING_VARIABLES = ("age", "is_female", "monthly_income")
# The questions about one disease share a stem: DI3_dg, DI3_ag, DI3_pr and so on.
DISEASE_STEM = re.compile(r"d[a-z]\d+(?=_)")


def bundled() -> dict[str, dict[str, str]]:
    return {row["variable"]: row for row in seed("variables")}


def reserved_names() -> set[str]:
    """Columns that sit beside the variables in the cohort's tables."""
    models = [declarations(f"models/cohort/{name}.yml") for name in ("people", "duplicated")]
    return {column["name"] for model in models for column in model["models"][0]["columns"]}


def outcome_of(study: Study) -> Outcome:
    if isinstance(study.outcome, Outcome):
        return study.outcome
    rows = [row for row in seed("outcomes") if row["outcome"] == study.outcome]
    if not rows:
        names = list(dict.fromkeys(row["outcome"] for row in seed("outcomes")))
        raise InputError(
            f"{study.outcome!r} is not a bundled outcome ({', '.join(names)})."
            + suggestion(study.outcome, names)
        )
    return Outcome(name=study.outcome, label=rows[0]["label"], any_of=[r["variable"] for r in rows])


def with_inputs(variables: Iterable[str], study: Study) -> list[str]:
    names = list(variables)
    derived = set(names) - set(study.variables)
    inputs = [row["input_variable"] for row in seed("derivations") if row["variable"] in derived]
    return list(dict.fromkeys(names + inputs))


def needed_variables(study: Study, is_table: bool) -> list[str]:
    names = study.candidates + outcome_of(study).any_of
    if not is_table:
        names += GROUPING_VARIABLES
        names += FRAMINGHAM_VARIABLES if study.has_framingham else ()
    return with_inputs(names, study)


def raw_columns(variables: Iterable[str], study: Study) -> set[str]:
    """Every column that the variables are read from in any year, in lower case."""
    names = set(variables)
    own = {study.variables[name].column for name in names & set(study.variables)}
    own |= {fix.column for fix in study.corrections if fix.variable in names and fix.column}
    rows = seed("variables") + seed("changes")
    usual = {row["raw_column"] for row in rows if row["variable"] in names - set(study.variables)}
    return {column.lower() for column in own | usual if column}


def ingredients(variables: Iterable[str], study: Study) -> set[str]:
    """The columns and question groups that the variables are made of, here or at KDCA."""
    columns = raw_columns(with_inputs(variables, study), study)
    edges = [
        (row["raw_column"].lower(), row["defined_from"].lower()) for row in seed("definitions")
    ]
    while more := {source for column, source in edges if column in columns} - columns:
        columns |= more
    return columns | {stem[0] for column in columns if (stem := DISEASE_STEM.match(column))}


def check_levels(name: str, variable: Variable) -> None:
    if len(variable.meanings) < 2 or any(isinstance(code, str) for code in variable.levels):
        raise InputError(
            f"Name each of {name}'s numeric codes, as in levels: {{1: Manager, 2: Clerk}}. "
            f"`knhanes column {variable.column}` shows them."
        )
    if variable.reference is not None and variable.reference_code is None:
        raise InputError(f"The reference of {name} is not one of its levels.")


def check_forced(names: Iterable[str], predictors: list[str]) -> None:
    for name in names:
        if name not in predictors:
            raise InputError(
                f"selection.always lists {name!r}, which is not one of the predictors."
                + suggestion(name, predictors)
            )


def check_names(study: Study) -> None:
    taken = reserved_names() | set(bundled())
    for name, variable in study.variables.items():
        if name.lower() in taken:
            raise InputError(
                f"The name {name!r} is taken. Choose another, or use `corrections` to change a "
                "bundled variable."
            )
        taken.add(name.lower())
        if variable.kind == "categorical":
            check_levels(name, variable)
        if variable.kind == "continuous" and None in (variable.minimum, variable.maximum):
            raise InputError(
                f"Give {name} a minimum and a maximum, so that a code such as 888 cannot pass "
                f"for a measurement. `knhanes column {variable.column}` shows its values."
            )
    kinds = {name: row["kind"] for name, row in bundled().items()}
    kinds |= {name: variable.kind for name, variable in study.variables.items()}
    components = outcome_of(study).any_of
    corrected = [fix.variable for fix in study.corrections]
    for name in study.candidates + study.drop_predictors + components + corrected:
        if name not in kinds:
            raise InputError(
                f"{name!r} is not in the codebook or under `variables`." + suggestion(name, kinds)
            )
    for name in components:
        if kinds[name] != "binary":
            raise InputError(f"The outcome needs yes/no variables, and {name} is {kinds[name]}.")
    for name in study.candidates:
        if kinds[name] == "input":
            raise InputError(
                f"{name} only feeds a derived variable. Define its column as your own."
            )
    for fix in study.corrections:
        if kinds[fix.variable] in ("binary", "input") and not set(fix.codes.values()) <= {0, 1}:
            raise InputError(f"{fix.variable} is yes/no, so its codes must map to 0 or 1.")


def check(study: Study) -> None:
    check_names(study)
    if not study.candidates:
        raise InputError("The study has no predictors. List some, or add `extends: cvd`.")
    check_forced(study.selection.always, study.candidates)
    outcome = outcome_of(study)
    of_outcome = ingredients(outcome.any_of, study)
    leaks = [name for name in study.candidates if ingredients([name], study) & of_outcome]
    if leaks:
        raise InputError(
            f"{', '.join(leaks)} cannot predict {outcome.name}: the outcome is defined by the same "
            f"columns or questions. Add this line to the study:\n"
            f"drop_predictors: [{', '.join(study.drop_predictors + leaks)}]"
        )

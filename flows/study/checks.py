"""Whether a study's settings make sense together, and with the codebook."""

from collections.abc import Iterable

from flows.study import leaks
from flows.study.catalogue import Catalogue, library, offered, outcome_of, reserved_names
from flows.study.codebook import Codebook
from flows.study.definitions import Outcome, Variable
from flows.study.settings import Study
from flows.surveys import surveys
from flows.text import suggestion
from ml.errors import InputError


def check_levels(name: str, variable: Variable) -> None:
    if len(variable.meanings) < 2 or any(isinstance(code, str) for code in variable.levels):
        raise InputError(
            f"Name each of {name}'s numeric codes, as in levels: {{1: Manager, 2: Clerk}}."
            + (f" `knhanes column {variable.column}` shows them." if variable.column else "")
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


def check_own_names(study: Study, taken: set[str]) -> None:
    names = list(study.variables)
    if isinstance(study.outcome, Outcome) and study.outcome.formula:
        names.append(study.outcome.name)
    for name in names:
        if name.lower() in taken:
            raise InputError(
                f"The name {name!r} is taken. Choose another, or use `corrections` to change a "
                "bundled variable."
            )
        taken = taken | {name.lower()}


def check_own_variables(study: Study) -> None:
    for name, variable in study.variables.items():
        if variable.kind == "categorical":
            check_levels(name, variable)
        is_measured = variable.column and variable.kind == "continuous"
        if is_measured and None in (variable.minimum, variable.maximum):
            raise InputError(
                f"Give {name} a minimum and a maximum, so that a code such as 888 cannot pass "
                f"for a measurement. `knhanes column {variable.column}` shows its values."
            )


def check_roles(catalogue: Catalogue) -> None:
    study, kinds = catalogue.study, catalogue.kinds
    components, corrected = outcome_of(study).any_of, [fix.variable for fix in study.corrections]
    dropped = [] if catalogue.is_table else study.drop_predictors
    for name in catalogue.analysed + dropped + study.allow_overlap + corrected:
        if name not in kinds:
            raise InputError(f"{name!r} {catalogue.unknown(name)}")
    for name in components:
        if kinds[name] != "binary":
            raise InputError(f"The outcome needs yes/no variables, and {name} is {kinds[name]}.")
    for name in study.candidates + study.exposure.variables:
        if kinds[name] == "input":
            raise InputError(
                f"{name} only feeds a derived variable. Define its column as your own."
            )
    for fix in study.corrections:
        if fix.variable in catalogue.formulas:
            raise InputError(f"{fix.variable} is a formula, so correct its inputs instead.")
        if kinds[fix.variable] in ("binary", "input") and not set(fix.codes.values()) <= {0, 1}:
            raise InputError(f"{fix.variable} is yes/no, so its codes must map to 0 or 1.")


def check_exposure(catalogue: Catalogue) -> None:
    exposure, kinds = catalogue.study.exposure, catalogue.kinds
    if not (name := exposure.variable):
        return
    if both := set(exposure.variables) & set(outcome_of(catalogue.study).any_of):
        raise InputError(f"{min(both)} is the outcome, so it cannot be under `exposure`.")
    if name in [*exposure.covariates, *exposure.subgroups, exposure.within]:
        raise InputError(
            f"{name} is the exposure, so it cannot also be in `adjust` or `subgroups`."
        )
    if kinds[name] != "continuous" and (exposure.groups or exposure.within or exposure.per != 1):
        raise InputError(
            f"`per`, `groups` and `within` are for a measurement, and {name} is {kinds[name]}. Its "
            "own levels are its groups."
        )
    for subgroup in filter(None, [*exposure.subgroups, exposure.within]):
        if kinds[subgroup] == "continuous":
            raise InputError(
                f"{subgroup} is a measurement, so it cannot divide people. Cut it with a variable "
                f"of your own, such as {{formula: {subgroup} >= 65, kind: binary}}."
            )


def check(study: Study, is_table: bool = False) -> Codebook:
    """A table's variables were already checked against its columns."""
    if not is_table:
        check_own_names(
            study, reserved_names() | (offered(surveys()[study.survey]) - library().keys())
        )
        check_own_variables(study)
    check_roles(catalogue := Catalogue(study, is_table))
    check_exposure(catalogue)
    if study.models:
        if not study.candidates:
            raise InputError(
                "The study has no predictors. List some, or add `extends: cvd`. For a study "
                "without machine learning, add `models: []`."
            )
        check_forced(study.selection.always, study.candidates)
    codebook = Codebook.of(study, is_table)
    leaks.check(codebook)
    _ = codebook.formulas  # translating them finds their faults
    return codebook

"""The study that a table's columns make, under names that the cohort can take."""

from collections.abc import Collection

from flows.ingest.table import plain_name
from flows.prepared.roles import restrictions
from flows.prepared.source import TableSource
from flows.prepared.variables import Reading
from flows.study.catalogue import Catalogue, outcome_of, reserved_names
from flows.study.checks import check_levels, check_own_names
from flows.study.definitions import Outcome, Variable
from flows.study.exposure import Exposure
from flows.study.settings import Population, Study
from ml.errors import InputError

MEANINGS = {"age": "in years", "is_female": "1 for women and 0 for men"}


def free_name(name: str, taken: set[str]) -> str:
    name = plain_name(name)
    while name.lower() in taken:
        name += "_"
    taken.add(name.lower())
    return name


def names_for(readings: list[Reading], taken: set[str]) -> tuple[dict[str, Variable], list[str]]:
    """The variables by their names in the cohort, and notes on those that had to change."""
    named, notes = {}, []
    for reading in readings:
        wanted, variable = reading.name, reading.variable
        # These two names make subgroups, so only years and a true yes/no may have them.
        is_unfit = (wanted == "is_female" and not reading.is_yes_no) or (
            wanted == "age" and variable.kind != "continuous"
        )
        named[name := free_name(f"{wanted}_" if is_unfit else wanted, taken)] = variable
        if name != wanted:
            why = f"it is not {MEANINGS[wanted]}" if is_unfit else "its name is taken"
            notes.append(f"The column {wanted} is called {name}, because {why}.")
    return named, notes


def formulas_of(base: Study) -> dict[str, Variable]:
    formulas = {name: variable for name, variable in base.variables.items() if variable.formula}
    check_own_names(base.model_copy(update={"variables": formulas}), reserved_names())
    for name, variable in formulas.items():
        if variable.kind == "categorical":
            check_levels(name, variable)
    return formulas


def population_of(base: Study, names: Collection[str]) -> Population:
    """A table has no youngest age unless the study gives one."""
    given = base.population.model_dump(exclude_unset=True)
    for key, needed in restrictions(base).items():
        if needed not in names:
            raise InputError(
                f"population.{key} needs a predictor called {needed}, {MEANINGS[needed]}."
            )
    return Population.model_validate({"min_age": None} | given)


def study_of(
    base: Study, source: TableSource, readings: list[Reading], predictors: Collection[str]
) -> tuple[Study, list[str]]:
    """An outcome that is a column is the first reading. `predictors` are columns."""
    formulas = formulas_of(base)
    named, notes = names_for(readings, reserved_names() | {name.lower() for name in formulas})
    study = base.model_copy(update={"variables": named | formulas})
    spellings = Catalogue(study, is_table=True).spellings
    spellings |= {given.name.lower(): name for given, name in zip(readings, named, strict=True)}

    def spelt(names: list[str]) -> list[str]:
        return [spellings.get(plain_name(name).lower(), name) for name in names]

    if source.outcome:
        first = next(iter(named))
        named[first] = named[first].model_copy(update={"label": source.outcome})
        outcome = Outcome(name=source.outcome, any_of=[first])
    elif isinstance(base.outcome, Outcome):
        outcome = base.outcome.model_copy(update={"any_of": spelt(base.outcome.any_of)})
    else:
        outcome = outcome_of(base)
    exposure = base.exposure.model_dump()
    if base.exposure.variable:
        exposure |= {key: spelt(exposure[key]) for key in ("subgroups", "describe")}
        exposure["variable"] = spelt([base.exposure.variable])[0]
        exposure["within"] = spelt([base.exposure.within])[0] if base.exposure.within else None
        exposure["adjust"] = list(map(spelt, base.exposure.adjust))
    listed = [name for name in base.predictors + base.add_predictors if name in formulas]
    changes = {
        "selection": base.selection.model_copy(update={"always": spelt(base.selection.always)}),
        "years": [],
        "outcome": outcome,
        "exposure": Exposure.model_validate(exposure),
        "allow_overlap": spelt(base.allow_overlap),
        "predictors": [n for n, v in named.items() if v.column in predictors] + listed,
        "add_predictors": [],
        "variables": named | formulas,
        "corrections": [],
        "categories": {r.variable.column: r.categories for r in readings if r.categories},
        "population": population_of(base, named | formulas),
        "copies_per_row": base.copies_per_row if source.weight else 1,
    }
    return base.model_copy(update=changes), notes

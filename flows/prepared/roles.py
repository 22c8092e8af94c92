"""Which of a table's columns a study names: as its outcome, in formulas, or under `exposure`."""

from dataclasses import replace

from flows.ingest.table import Table
from flows.prepared.source import TableSource
from flows.study.catalogue import Catalogue, outcome_of
from flows.study.definitions import Outcome
from flows.study.settings import Study
from flows.text import suggestion
from ml.errors import InputError


def with_outcome(source: TableSource, study: Study) -> tuple[TableSource, Study]:
    """The source keeps an outcome only if it is a column. Otherwise the study defines it."""
    own = study.outcome if isinstance(study.outcome, Outcome) else None
    named = None if study.has_bundled_outcome else str(study.outcome)
    name = source.outcome or (own.name if own else named)
    if name is None:
        raise InputError("--table needs --outcome, the name of its yes/no column.")
    if own and own.formula and name != own.name:
        raise InputError(
            f"The study defines the outcome {own.name}, and --outcome names {name}. Give only one."
        )
    source = replace(source, weight=source.weight or study.weight)
    if own and (own.formula or not source.outcome):
        return replace(source, outcome=None), study
    if name in study.variables and study.variables[name].formula:
        return replace(source, outcome=None), study.model_copy(update={"outcome": name})
    column = (
        study.variables[name].column if name in study.variables and not source.outcome else name
    )
    return replace(source, outcome=column), study


def mentioned(study: Study) -> list[str]:
    """Names that may be columns, by which the right sheet of a workbook is known."""
    formulas = Catalogue(study, is_table=True).formulas.values()
    names = [node.text for formula in formulas for node, _ in formula.tree.names()]
    return (
        names + outcome_of(study).any_of + [v.column for v in study.variables.values() if v.column]
    )


def columns_of(names: list[str], study: Study, table: Table) -> set[str]:
    own = {name.lower(): v for name, v in Catalogue(study, is_table=True).own.items()}
    columns = (own[name.lower()].column if name.lower() in own else name for name in names)
    return {table.require(column) for column in columns if column}


def components(study: Study, table: Table, source: TableSource) -> set[str]:
    """The columns that the study lists as the outcome's `any_of`."""
    return set() if source.outcome else columns_of(outcome_of(study).any_of, study, table)


def restrictions(study: Study) -> dict[str, str]:
    """The settings of `population` that the study itself gives, with the variable each needs."""
    given = study.population.model_dump(exclude_unset=True)
    needs = {"min_age": "age", "max_age": "age", "sex": "is_female"}
    return {key: name for key, name in needs.items() if given.get(key) not in (None, "all")}


def named_columns(study: Study, table: Table, source: TableSource) -> set[str]:
    """Those that are read whether or not they are predictors."""
    catalogue = Catalogue(study, is_table=True)
    own, names = {name.lower() for name in catalogue.own}, list(study.exposure.variables)
    for name, formula in catalogue.formulas.items():
        if table.find(name):
            raise InputError(f"{table.name} has a column {name}, so give the formula another name.")
        for node, _ in formula.tree.names():
            if node.text.lower() not in own and not table.find(node.text):
                hint = suggestion(node.text, [*table.rows.columns, *study.variables])
                problem = f"{node.text} is not a column of {table.name} or under `variables`."
                raise formula.fault(node.at, problem + hint)
            names.append(node.text)
    names += [name for name in restrictions(study).values() if name in own or table.find(name)]
    return columns_of(names, study, table) | components(study, table, source)

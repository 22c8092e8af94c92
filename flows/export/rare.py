"""Withholding the names of a table's rare categories, which a person may have typed."""

import numpy as np

from flows.scoring.guide import WITHHELD
from flows.study.definitions import Variable
from flows.study.settings import Study
from ml.anonymity import FEWEST_PEOPLE
from ml.people import People


def is_public(study: Study, column: str, code: int, training: People) -> bool:
    """Enough people are in the category, or the study itself speaks of it."""
    text = study.categories[column][code]
    own = {
        name: variable for name, variable in study.variables.items() if variable.column == column
    }
    return (
        any(text.lower() in variable.formula.lower() for variable in study.variables.values())
        or any(code in variable.missing for variable in own.values())
        or any(
            np.sum(training.column(name) == variable.meanings.get(code)) >= FEWEST_PEOPLE
            for name, variable in own.items()
            if name in training.variables
        )
    )


def without_rare_names(study: Study, training: People) -> Study:
    """Their codes stay, so the model scores as before."""
    names: dict[str, dict[float, str]] = {}
    for column, texts in study.categories.items():
        rare = [code for code in range(len(texts)) if not is_public(study, column, code, training)]
        names[column] = {code: f"{WITHHELD} #{k}" if k else WITHHELD for k, code in enumerate(rare)}

    def renamed(variable: Variable) -> Variable:
        if not (new := names.get(variable.column)):
            return variable
        levels = {code: new.get(code, name) for code, name in variable.levels.items()}  # type: ignore[arg-type]
        # A yes/no variable's label names one of its categories.
        label = variable.column if variable.kind == "binary" else variable.label
        return variable.model_copy(update={"levels": levels, "label": label})

    categories = {
        column: [names[column].get(code, text) for code, text in enumerate(texts)]
        for column, texts in study.categories.items()
    }
    variables = {name: renamed(variable) for name, variable in study.variables.items()}
    return study.model_copy(update={"categories": categories, "variables": variables})

"""The recommended model and selection again, on halves of the training people."""

import polars as pl

from ml.parallel import Runner
from ml.people import People
from ml.records import Tables
from ml.resampling.refits import refits
from ml.settings import Recipe, Selection
from ml.stages.given import Trained


def refit(
    trained: Trained,
    training: People,
    choices: pl.DataFrame,
    recipe: Recipe,
    selection: Selection,
    selection_recipe: Recipe,
    run: Runner,
) -> Tables:
    (model,) = trained.models().values()
    people = training.only(model.variables)
    return {"refits": refits(model, people, choices, recipe, selection, selection_recipe, run)}

"""The recommended model and selection again, on each half."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ml.explanation import summaries
from ml.explanation.paths import shap_values
from ml.explanation.reference import telling_sample
from ml.fitted import Member, Model, Reference
from ml.models import entries
from ml.parallel import Runner, library_seed, random_stream, serial
from ml.people import People
from ml.prepare import Preparation
from ml.procedure import Choice
from ml.resampling.halves import halves
from ml.selection.stage import KEPT_ANYWAY, select
from ml.settings import Recipe, Selection
from ml.training.folds import ALL, make_fold

# Every refit explains the same few people on the same few paths, so that only the model differs.
EXPLAINED, PATHS = 192, 12


@dataclass(frozen=True)
class Refitting:
    """What all refits share."""

    people: People
    halves: list[np.ndarray]
    choices: pl.DataFrame
    recipe: Recipe
    selection: Selection
    selection_recipe: Recipe
    explained: People
    background: People

    def part(self, number: int, recipe: Recipe) -> tuple[People, Recipe]:
        """A half, and the recipe with a seed of its own, since seeds too move the results."""
        seed = library_seed(random_stream(recipe.seed, "refit", number))
        return self.people.take(self.halves[number]), replace(recipe, seed=seed)

    def refitted(self, number: int) -> tuple[Preparation, list[Member]]:
        half, recipe = self.part(number, self.recipe)
        chosen = [Choice(*row[1:]) for row in self.choices.filter(refit=number).iter_rows()]
        fold = make_fold(half, ALL, recipe).ready(chosen[0].share_of_weights, recipe)
        members = []
        for name, candidate, share, _ in chosen:
            entry = entries()[name]
            classifier = entry.fit(entry.search(recipe.effort)[candidate], fold.rows, fold.seed)
            members.append(Member(name, classifier, share))
        return fold.preparation, members

    def shap(self, preparation: Preparation, members: list[Member]) -> np.ndarray:
        rng, width = random_stream(self.recipe.seed, "refit orders"), len(self.people.variables)
        orders = rng.permuted(np.tile(np.arange(width), (PATHS, 1)), axis=1)
        starts, explained = (
            preparation.transform(p.values) for p in (self.background, self.explained)
        )
        reference = Reference(starts, self.background.weight, orders, np.nan, np.nan)
        total = np.sum(
            [
                m.share * shap_values(m.classifier, preparation.owners_, reference, explained)
                for m in members
            ],
            axis=0,
        )
        # Against the whole population, each variable's values would average about zero.
        return total - self.explained.weight @ total

    def is_kept(self, number: int) -> np.ndarray:
        half, recipe = self.part(number, self.selection_recipe)
        varying = [name for name, (low, high) in half.ranges.items() if low < high]
        if not varying:
            return np.zeros(len(half.variables), bool)
        forced = [name for name in self.selection.always if name in varying]
        rows = select(half, {}, self.selection.model_copy(update={"always": forced}), recipe)
        return (rows["is_kept"] & rows["detail"].ne_missing(KEPT_ANYWAY)).to_numpy()


def refit(shared: Refitting, number: int) -> np.ndarray:
    """Three rows: each variable's importance, its direction, and whether selection kept it."""
    shap, people = shared.shap(*shared.refitted(number)), shared.explained
    sizes, signs = summaries.mean_absolute(shap, people), summaries.directions(shap, people)
    return np.array([sizes, signs, shared.is_kept(number)])


def refits(
    model: Model,
    people: People,
    chosen: pl.DataFrame,
    recipe: Recipe,
    selection: Selection,
    selection_recipe: Recipe,
    run: Runner = serial,
) -> pl.DataFrame:
    """One row per refit of `model`, which was fitted to `people`.

    `unchanged` is the importance that the same few people and paths give the model itself.
    """
    rng, count = random_stream(recipe.seed, "refit sample"), chosen["refit"].n_unique()
    population = model.score(people.values), model.preparation.transform(people.values)

    def sample(size: int) -> People:
        rows, weight = telling_sample(*population, people.weight, size, rng)
        return replace(people.take(rows), weight=weight)

    parts = halves(people, count, recipe.seed)
    settings = recipe, selection, selection_recipe
    shared = Refitting(people, parts, chosen, *settings, sample(EXPLAINED), sample(PATHS))
    sizes, signs, is_kept = np.swapaxes(run("refits", refit, shared, range(count)), 0, 1)
    own = summaries.mean_absolute(shared.shap(model.preparation, model.members), shared.explained)
    columns = {"mean_abs_shap": sizes, "unchanged": np.tile(own, (count, 1)), "direction": signs}
    return pl.DataFrame(columns | {"is_kept": is_kept})

"""Simulated people, who take the place of the real ones in a model's SHAP backgrounds."""

from dataclasses import replace

import numpy as np
from scipy import stats
from sklearn.tree import DecisionTreeRegressor

from ml import weighted
from ml.anonymity import FEWEST_PEOPLE, inner_limits
from ml.explanation.reference import enough, references_for
from ml.fitted import Member, Model
from ml.logistic import logit
from ml.parallel import random_stream
from ml.people import People
from ml.settings import Budget

GROUP = 3 * FEWEST_PEOPLE
MOST_GROUPED = 6000
SCORE_WEIGHT = 3  # against one standardised column, in judging who is alike


def simulated(model: Model, people: People, count: int, rng: np.random.Generator) -> np.ndarray:
    """Prepared rows, each drawn from the distribution of a group of similar people.

    Within a group the variables are independent: a measurement is normal, and anything else
    follows the group's frequencies.
    """
    people = people.take(rng.permutation(len(people))[:MOST_GROUPED])
    preparation, prepared = model.preparation, model.preparation.transform(people.values)
    risk = np.nan_to_num(stats.zscore(logit(model.score(people.values))))
    likeness = np.c_[prepared, SCORE_WEIGHT * risk]
    grouping = DecisionTreeRegressor(min_samples_leaf=GROUP, random_state=0)
    groups = grouping.fit(likeness, likeness).apply(likeness)
    drawn = np.sort(groups)[weighted.systematic_sample(people.weight[groups.argsort()], count, rng)]
    made, is_known = [], ~np.isnan(people.values)
    for group, size in zip(*np.unique(drawn, return_counts=True), strict=True):
        members = np.flatnonzero(groups == group)
        donors = rng.choice(members, (size, len(model.variables)))[:, preparation.owners_]
        rows = np.take_along_axis(prepared, donors, axis=0)
        for k in preparation.skews_:
            known = is_known[:, preparation.numeric_[k]]
            enough_known = known[members].sum() >= FEWEST_PEOPLE
            values = prepared[members[known[members]] if enough_known else known, k]
            normal = rng.normal(values.mean(), values.std(), size)
            rows[:, k] = np.where(known[donors[:, k]], normal, rows[:, k])
        made.append(rows)
    return np.vstack(made).clip(prepared.min(axis=0), prepared.max(axis=0))


def unlike_anyone(made: np.ndarray, prepared: np.ndarray) -> np.ndarray:
    """With few or coarse variables a draw may equal a person. It stays if many are like that."""
    real, counts = np.unique(prepared, axis=0, return_counts=True)
    rare = {row.tobytes() for row in real[counts < FEWEST_PEOPLE]}
    return made[[row.tobytes() not in rare for row in made]]


def without_people(model: Model, training: People, budget: Budget, seed: int) -> Model:
    """It scores as before. Its backgrounds are simulated, and its ranges are no one person's."""
    people, rng = training.only(model.variables), random_stream(seed, "stand-ins")
    made = simulated(model, people, budget.background, rng)
    made = unlike_anyone(made, model.preparation.transform(people.values))

    def ready(member: Member) -> Member:
        owners, weight = model.preparation.owners_, np.ones(len(made))
        found = references_for(member.classifier, owners, made, weight, budget, rng)
        return replace(member, reference=enough(found, member.classifier, member.share))

    known = {name: (c := training.column(name))[~np.isnan(c)] for name in model.training_range}
    ranges = {
        name: list(inner_limits(values, FEWEST_PEOPLE))
        for name, values in known.items()
        if len(values) >= 2 * FEWEST_PEOPLE
    }
    return replace(model, members=list(map(ready, model.members)), training_range=ranges)

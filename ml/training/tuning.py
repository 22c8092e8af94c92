"""Choosing hyperparameters by mean fold AUC, with weak candidates dropped early."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator

from ml import roc
from ml.anonymity import pruned
from ml.balancing import Rows
from ml.estimators import score_of
from ml.logistic import logit
from ml.models import Parameters, entries
from ml.parallel import Runner
from ml.people import People
from ml.settings import BUDGETS, Effort
from ml.training.folds import ALL, Fold
from ml.training.twins import SHELF

Fit = tuple[str, Parameters, int]  # the model, the candidate and the fold
FLAT = 0.02  # a fit that is penalised to this spread ranks people by rounding errors


@dataclass(frozen=True)
class Tuned:
    classifier: BaseEstimator
    out_of_fold: np.ndarray
    candidates: list[Parameters]
    fold_aucs: list[list[float]]
    best: int
    # Each candidate's held-out margins, NaN beyond the folds that all ran on. None if not kept.
    margins: np.ndarray | None

    def best_among(self, people: People, rows: np.ndarray) -> int:
        """The candidate that would have won, had only these people judged them."""
        if self.margins is None:
            return self.best
        judges = rows & ~np.isnan(self.margins[0])
        if len(set(people.outcome[judges])) < 2:
            return self.best
        return int(np.argmax([roc.auc(row[judges], people.take(judges)) for row in self.margins]))


def fit_anew(name: str, parameters: Parameters, rows: Rows, seed: int) -> BaseEstimator:
    return entries()[name].fit(parameters, rows, seed)


def fitted(folds: dict[int, Fold], fit: Fit) -> BaseEstimator:
    name, parameters, number = fit
    given = name, parameters, folds[number].rows, folds[number].seed
    return SHELF.once(fit_anew, *given) if folds[number].may_have_twin else fit_anew(*given)


def final_fit(folds: dict[int, Fold], fit: Fit) -> BaseEstimator:
    return pruned(fitted(folds, fit))


def level_and_spread(score: np.ndarray) -> tuple[float, float]:
    """Of a fit's log odds, from its scores for the anchors."""
    return float(logit(score.mean())), float(logit(score.clip(0.001, 0.999)).std())


def held_out_margins(folds: dict[int, Fold], fit: Fit) -> np.ndarray:
    """Log odds, in units of the fit's own spread and from its own level.

    Fits to few people differ in both, and the level is lowest where the fold holds most cases.
    Pooled as they are, their scores would give a calibration that does not suit the final fit.
    """
    fold = folds[fit[2]]
    scores = score_of(fitted(folds, fit), np.vstack([fold.anchors, fold.held_out]))
    anchors, held_out = np.split(scores, [len(fold.anchors)])
    level, spread = level_and_spread(anchors)
    return (logit(held_out) - level) / spread if spread >= FLAT else np.zeros(len(held_out))


def held_out_auc(shared: tuple[dict[int, Fold], dict[int, People]], fit: Fit) -> np.ndarray:
    folds, held_out = shared
    return np.array(roc.auc(held_out_margins(folds, fit), held_out[fit[2]]))


def tune(
    people: People, folds: dict[int, Fold], names: Sequence[str], effort: Effort, run: Runner
) -> dict[str, Tuned]:
    """All candidates run on the first folds, and each model's winner on the rest."""
    numbers, enough = people.folds, BUDGETS[effort].cases_to_compare
    held_out = {number: people.take(people.fold == number) for number in numbers}
    cases = np.cumsum([held_out[number].outcome.sum() for number in numbers])
    heats = numbers[: np.searchsorted(cases, enough or np.inf) + 1]
    candidates = {name: entries()[name].search(effort) for name in names}

    def fits(keys: Sequence[tuple[str, int, int]]) -> list[Fit]:
        return [(name, candidates[name][i], number) for name, i, number in keys]

    keys = [(name, i, n) for name in names for i in range(len(candidates[name])) for n in heats]
    # Shuffled, so that the pace of the first fits foretells that of the rest.
    keys = [keys[k] for k in np.random.default_rng(0).permutation(len(keys))]
    keeps_margins = effort != "exhaustive"  # which has thousands of fits
    if not keeps_margins:
        margins, found = {}, run("candidates", held_out_auc, (folds, held_out), fits(keys))
        aucs = dict(zip(keys, map(float, found), strict=True))
    else:
        margins = dict(
            zip(keys, run("candidates", held_out_margins, folds, fits(keys)), strict=True)
        )
        aucs = {key: roc.auc(margin, held_out[key[2]]) for key, margin in margins.items()}

    def aucs_of(name: str) -> list[list[float]]:
        tried = range(len(candidates[name]))
        return [[aucs[name, i, n] for n in numbers if (name, i, n) in aucs] for i in tried]

    best = {name: int(np.mean(aucs_of(name), axis=1).argmax()) for name in names}
    keys = [key for name in names for n in numbers if (key := (name, best[name], n)) not in margins]
    margins |= dict(zip(keys, run("winners", held_out_margins, folds, fits(keys)), strict=True))
    aucs |= {key: roc.auc(margins[key], held_out[key[2]]) for key in keys}

    finals = run("final fits", final_fit, folds, fits([(name, best[name], ALL) for name in names]))

    def by_person(name: str, candidate: int, among: list[int]) -> np.ndarray:
        margin = np.full(len(people), np.nan)
        for number in among:
            margin[people.fold == number] = margins[name, candidate, number]
        return margin

    tuned = {}
    for name, final in zip(names, finals, strict=True):
        level, spread = level_and_spread(score_of(final, folds[ALL].anchors))
        out_of_fold = expit(level + spread * by_person(name, best[name], numbers))
        tried = range(len(candidates[name]))
        kept = np.array([by_person(name, i, heats) for i in tried]) if keeps_margins else None
        tuned[name] = Tuned(final, out_of_fold, candidates[name], aucs_of(name), best[name], kept)
    return tuned

"""Choosing hyperparameters by mean fold AUC, with weak candidates dropped early."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml import roc
from ml.parallel import Runner
from ml.people import People
from ml.scorers.model import Scorer, from_bytes, to_bytes
from ml.settings import BUDGETS, Effort
from ml.training.folds import ALL, Fold
from ml.training.registry import FAMILIES, Parameters

# Candidates are compared on the same people, so a fold with this many cases ranks them well.
CASES_TO_COMPARE = 300
Fit = tuple[str, Parameters, int]  # the model, the point and the fold
GroupFit = tuple[str, list[Parameters], int]


@dataclass(frozen=True)
class Tuned:
    scorer: Scorer
    out_of_fold: np.ndarray
    candidates: list[Parameters]
    fold_aucs: list[list[float]]
    best: int


def fitted(folds: dict[int, Fold], fit: Fit) -> Scorer:
    name, parameters, number = fit
    return FAMILIES[name].fit(parameters, folds[number].rows, folds[number].seed)


def held_out_scores(folds: dict[int, Fold], fit: Fit) -> np.ndarray:
    return fitted(folds, fit).score(folds[fit[2]].held_out)


def group_aucs(shared: tuple[dict[int, Fold], dict[int, People]], unit: GroupFit) -> np.ndarray:
    (folds, held_out), (name, group, number) = shared, unit
    fold = folds[number]
    rankings = FAMILIES[name].rankings(group, fold.rows, fold.seed, fold.held_out)
    return np.array([roc.auc(ranking, held_out[number]) for ranking in rankings])


def grid_units(names: Sequence[str], numbers: Sequence[int]) -> list[GroupFit]:
    """Shuffled, so that the pace of the first units foretells that of the rest."""
    units = [
        (n, group, number) for n in names for group in FAMILIES[n].groups() for number in numbers
    ]
    return [units[i] for i in np.random.default_rng(0).permutation(len(units))]


def stored_fit(folds: dict[int, Fold], fit: Fit) -> np.ndarray:
    return np.frombuffer(to_bytes(fitted(folds, fit)), np.uint8)


def tune(
    people: People, folds: dict[int, Fold], names: Sequence[str], effort: Effort, run: Runner
) -> dict[str, Tuned]:
    """All candidates run on the first folds, and each model's finalists on the rest."""
    numbers, finalists = people.folds, BUDGETS[effort].finalists
    held_out = {number: people.take(people.fold == number) for number in numbers}
    candidates = {name: FAMILIES[name].search(effort) for name in names}
    aucs: dict[str, list[list[float]]] = {n: [[] for _ in candidates[n]] for n in names}
    scores: dict[tuple[str, int, int], np.ndarray] = {}

    def try_out(label: str, chosen: dict[str, Sequence[int]], on: Sequence[int]) -> None:
        keys = [(name, i, number) for name in names for i in chosen[name] for number in on]
        fits = [(name, candidates[name][i], number) for name, i, number in keys]
        for key, score in zip(keys, run(label, held_out_scores, folds, fits), strict=True):
            scores[key] = score
            aucs[key[0]][key[1]].append(roc.auc(score, held_out[key[2]]))

    def leaders(name: str, count: int) -> list[int]:
        standing = [(-len(found), -np.mean(found)) for found in aucs[name]]
        return sorted(range(len(standing)), key=standing.__getitem__)[:count]

    if finalists is None:
        # Thousands of fits: only their AUCs are kept, and the winners are scored once more.
        units = grid_units(names, numbers)
        found = run("grid steps", group_aucs, (folds, held_out), units)
        for k in sorted(range(len(units)), key=lambda k: units[k][2]):
            name, group, _ = units[k]
            for point, auc in zip(group, found[k], strict=True):
                aucs[name][candidates[name].index(point)].append(float(auc))
        best = {name: leaders(name, 1)[0] for name in names}
        for name, i in best.items():
            aucs[name][i].clear()
        try_out("winners", {name: [i] for name, i in best.items()}, numbers)
    else:
        cases = np.cumsum([held_out[number].outcome.sum() for number in numbers])
        heats = int(np.searchsorted(cases, CASES_TO_COMPARE)) + 1
        try_out(
            "candidates", {name: range(len(candidates[name])) for name in names}, numbers[:heats]
        )
        try_out("finalists", {name: leaders(name, finalists) for name in names}, numbers[heats:])
        best = {name: leaders(name, 1)[0] for name in names}

    finals = run("final fits", stored_fit, folds, [(n, candidates[n][best[n]], ALL) for n in names])
    tuned = {}
    for name, final in zip(names, finals, strict=True):
        out_of_fold = np.empty(len(people))
        for number in numbers:
            out_of_fold[people.fold == number] = scores[name, best[name], number]
        scorer = from_bytes(final.tobytes())
        tuned[name] = Tuned(scorer, out_of_fold, candidates[name], aucs[name], best[name])
    return tuned

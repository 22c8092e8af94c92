"""Trees' scores for many people, and along whole SHAP paths, from sets of leaves held as bits.

A value in one column rules out some of a tree's leaves, and a row ends in the one leaf that none
of its values rules out. That is QuickScorer (Lucchese and others 2015), which has no branch for a
processor to mispredict. A step along a path is then one more intersection.
"""

import numpy as np
from numba import njit
from scipy.special import expit

from ml.trees import Trees

BITS = 64  # leaves in a set. A larger tree is walked in parts
ALL, ONE = np.uint64(2**BITS - 1), np.uint64(1)
DE_BRUIJN, SLOTS = np.uint64(0x03F79D71B4CB0A89), 128
CACHED = 4096  # people, whose columns stay in the processor's cache for all the trees


@njit(cache=True)
def slot(leaves: np.uint64) -> np.uint64:
    """A different number under `SLOTS` for each set of one leaf, and 0 for the empty set."""
    return leaves * DE_BRUIJN >> np.uint64(57)


@njit(cache=True)
def branches(splits: np.ndarray, first: int) -> np.ndarray:
    """The leaves to the left and right of each split, among the `BITS` from the `first`."""
    below = np.zeros((len(splits), 2), np.uint64)
    for node in range(len(splits) - 1, -1, -1):
        for side in range(2):
            child = int(splits[node, 2 + side])
            if child >= 0:
                below[node, side] = below[child, 0] | below[child, 1]
            elif ~child // BITS == first // BITS:
                below[node, side] = ONE << np.uint64(~child - first)
    return below


@njit(cache=True)
def slots(leaves: np.ndarray) -> tuple[np.ndarray, np.uint64]:
    """The values of up to `BITS` leaves, each in its slot, and the set of them all."""
    values, present = np.zeros(SLOTS), np.uint64(0)
    for bit, value in enumerate(leaves):
        values[slot(ONE << np.uint64(bit))] = value
        present |= ONE << np.uint64(bit)
    return values, present


@njit(nogil=True, cache=True)
def add_scores(
    totals: np.ndarray, people: np.ndarray, splits: np.ndarray, leaves: np.ndarray
) -> None:
    """Of one tree with at most `BITS` leaves. `people` has a row per column."""
    (values, present), below = slots(leaves), branches(splits, 0)
    sets = np.full(len(totals), present)
    for node in range(len(splits)):
        column, cut, (left, right) = people[int(splits[node, 0])], splits[node, 1], below[node]
        for i in range(len(totals)):
            sets[i] &= ~left if column[i] > cut else ~right
    for i in range(len(totals)):
        totals[i] += values[slot(sets[i])]


def are_small(trees: Trees) -> bool:
    return all(len(tree.leaves) <= BITS for tree in trees.trees)


def scores(trees: Trees, people: np.ndarray) -> np.ndarray:
    """What `predict_proba` gives a case. The trees must be small."""
    totals = np.zeros(len(people))
    for first in range(0, len(people), CACHED):
        some = slice(first, first + CACHED)
        columns = np.ascontiguousarray(people[some].T)
        for tree in trees.trees:
            add_scores(totals[some], columns, *tree)
    return expit(totals) if trees.is_log_odds else totals


@njit(cache=True)
def allowed(
    columns: np.ndarray, splits: np.ndarray, below: np.ndarray, sets: np.ndarray
) -> np.ndarray:
    """Fills `sets` with the leaves that each value allows. Returns which columns matter."""
    is_used = np.zeros(len(columns), np.bool_)
    for node in range(len(splits)):
        j, cut, (left, right) = int(splits[node, 0]), splits[node, 1], below[node]
        if left | right:
            values, own = columns[j], sets[j]
            if not is_used[j]:
                is_used[j], own[:] = True, ALL
            for i in range(len(values)):
                own[i] &= ~left if values[i] > cut else ~right
    return is_used


@njit(nogil=True, cache=True)
def add_steps(
    changes: np.ndarray,
    people: np.ndarray,
    starts: np.ndarray,
    turns: np.ndarray,
    orders: np.ndarray,
    splits: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """`changes` is shaped (paths, steps, people). `people` and `starts` have a row per column."""
    width, count = people.shape
    of_people, of_starts = np.empty(people.shape, np.uint64), np.empty(starts.shape, np.uint64)
    used, rest = np.empty(width, np.int64), np.empty(width, np.uint64)
    taken, last = np.empty(count, np.uint64), np.empty(count)
    for first in range(0, len(leaves), BITS):
        (values, present), below = slots(leaves[first : first + BITS]), branches(splits, first)
        allowed(starts, splits, below, of_starts)
        is_used = allowed(people, splits, below, of_people)
        for k in range(len(orders)):
            steps, left = 0, present
            for j in orders[k, ::-1]:
                if is_used[j]:  # `rest` is what the start allows, in the columns that change later
                    used[steps], rest[steps] = j, left
                    steps, left = steps + 1, left & of_starts[j, k]
            taken[:], last[:] = ALL, values[slot(left)]
            changes[k, 0, 0] += last[0]
            for step in range(steps - 1, -1, -1):
                j, later = used[step], rest[step]
                own, change = of_people[j], changes[k, turns[k, j]]
                for i in range(count):
                    taken[i] &= own[i]
                    value = values[slot(taken[i] & later)]
                    change[i] += value - last[i]
                    last[i] = value


def along_trees(
    trees: Trees, people: np.ndarray, starts: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    changes = np.zeros((len(starts), turns.max() + 1, len(people)))
    paths = np.ascontiguousarray(starts.T), turns, np.argsort(turns, axis=1)
    columns = np.ascontiguousarray(people.T)
    for splits, leaves in trees.trees:
        add_steps(changes, columns, *paths, splits, leaves)
    changes[:, 0] = changes[:, 0, :1]  # everyone starts from the same score
    totals = changes.cumsum(axis=1)
    return expit(totals) if trees.is_log_odds else totals

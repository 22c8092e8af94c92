"""Trees' scores along whole paths, from one visit to each tree.

At a split, the steps before the variable's turn go the start's way, and the rest go the person's.
So each leaf is reached by one range of steps. Asking the model at every step gives the same.
"""

import numpy as np
from numba import njit
from scipy.special import expit

from ml.trees import Trees


@njit(nogil=True, cache=True)
def add_tree(
    changes: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    turns: np.ndarray,
    splits: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """`changes` is shaped (paths, steps + 1, people). A child below zero is the leaf ~child."""
    people, beyond = columns.shape[1], changes.shape[1] - 1
    # No branch is longer than the tree has leaves.
    first, last = np.empty((2, len(leaves) + 1, people), np.int32)
    stack = np.empty(len(leaves) + 1, np.int32)
    for k in range(len(starts)):
        top, stack[0], first[0], last[0] = 0, 0 if len(splits) else -1, 0, beyond
        while top >= 0:
            node, begin, end = stack[top], first[top], last[top]
            if node < 0:
                for i in range(people):
                    if begin[i] < end[i]:
                        changes[k, begin[i], i] += leaves[~node]
                        changes[k, end[i], i] -= leaves[~node]
                top -= 1
                continue
            j, cut = int(splits[node, 0]), splits[node, 1]
            side, turn, column = starts[k, j] > cut, turns[k, j], columns[j]
            next_begin, next_end = first[top + 1], last[top + 1]
            for i in range(people):
                parting = turn if (column[i] > cut) != side else beyond
                next_begin[i], next_end[i] = max(begin[i], parting), end[i]
                end[i] = min(end[i], parting)
            stack[top], stack[top + 1] = splits[node, 2 + side], splits[node, 3 - side]
            top += 1


def along_trees(
    trees: Trees, people: np.ndarray, starts: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    changes = np.zeros((len(starts), turns.max() + 2, len(people)))
    columns = np.ascontiguousarray(people.T)
    for splits, leaves in trees.trees:
        add_tree(changes, columns, starts, turns, splits, leaves)
    totals = changes[:, :-1].cumsum(axis=1)
    return expit(totals) if trees.is_log_odds else totals

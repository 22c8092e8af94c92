"""A sum of decision trees: a random forest, or boosted trees under a sigmoid."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import expit

MAX_DEPTH = 12  # the deepest in the authors' grids; exact SHAP tabulates 2 ** depth patterns


@njit(nogil=True, cache=True)
def add_leaves(
    values: np.ndarray,
    roots: np.ndarray,
    variable: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    leaf: np.ndarray,
) -> np.ndarray:
    totals = np.zeros(len(values))
    nodes = np.empty(64, np.int32)
    for first in range(0, len(values), 64):
        block = values[first : first + 64]
        for root in roots:
            # A block goes down together, so one person's waits overlap with the next one's.
            nodes[:] = root
            is_moving = True
            while is_moving:
                is_moving = False
                for i in range(len(block)):
                    node = nodes[i]
                    nodes[i] = children[node, int(block[i, variable[node]] > threshold[node])]
                    is_moving |= nodes[i] != node
            for i in range(len(block)):
                totals[first + i] += leaf[nodes[i]]
    return totals


@njit(nogil=True, cache=True)
def add_leaves_along(
    values: np.ndarray,
    starts: np.ndarray,
    orders: np.ndarray,
    roots: np.ndarray,
    variable: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    leaf: np.ndarray,
) -> np.ndarray:
    """Visits each tree once per path, not once per step.

    At a split, steps before the variable's turn go the start's way and the rest go the
    person's. So each leaf is reached by one range of steps, which is held for all people at once.
    """
    people, width = values.shape
    columns = np.ascontiguousarray(values.T)
    totals = np.zeros((len(starts), width + 2, people))
    first = np.empty((MAX_DEPTH + 2, people), np.int32)
    last = np.empty((MAX_DEPTH + 2, people), np.int32)
    stack = np.empty(MAX_DEPTH + 2, np.int32)
    for k in range(len(starts)):
        turn, changes = np.argsort(orders[k]) + 1, totals[k]
        for root in roots:
            top, stack[0], first[0], last[0] = 0, root, 0, width + 1
            while top >= 0:
                node, begin, end = stack[top], first[top], last[top]
                if children[node, 0] == node:
                    for i in range(people):
                        if begin[i] < end[i]:
                            changes[begin[i], i] += leaf[node]
                            changes[end[i], i] -= leaf[node]
                    top -= 1
                    continue
                j, cut = variable[node], threshold[node]
                side, step, column = starts[k, j] > cut, turn[j], columns[j]
                next_begin, next_end = first[top + 1], last[top + 1]
                for i in range(people):
                    parting = step if (column[i] > cut) != side else width + 1
                    next_begin[i], next_end[i] = max(begin[i], parting), end[i]
                    end[i] = min(end[i], parting)
                stack[top], stack[top + 1] = (
                    children[node, int(side)],
                    children[node, int(not side)],
                )
                top += 1
        for step in range(width):
            changes[step + 1] += changes[step]
    return totals[:, :-1]


@dataclass(frozen=True)
class Trees:
    """All nodes in one list. A leaf's children are itself."""

    roots: np.ndarray
    variable: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # (nodes, 2): at or below the threshold, and above it
    leaf: np.ndarray
    is_boosted: bool

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.roots, self.variable, self.threshold, self.children, self.leaf

    def score(self, values: np.ndarray) -> np.ndarray:
        totals = add_leaves(values, *self.arrays)
        return expit(totals) if self.is_boosted else totals.clip(0, 1)

    def along(self, values: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
        totals = add_leaves_along(values, starts, orders, *self.arrays)
        return expit(totals) if self.is_boosted else totals

"""Exact interventional SHAP values for a forest, against any number of background rows.

A leaf is reached when a few variables each meet their conditions. So all that matters about a
row is the pattern of variables that it fails. Background rows are tallied by pattern, and
each pattern among the people is solved once per leaf. The idea is that of Nadel and Wettenstein's
Woodelf.
"""

from math import factorial

import numpy as np
from numba import njit

from ml.scorers.trees import MAX_DEPTH, Trees

# SHARES[a, b] is the Shapley value of each of a players who must all join while b others must
# all stay out.
SHARES = np.array(
    [
        [
            factorial(a - 1) * factorial(b) / factorial(a + b) if a else 0
            for b in range(MAX_DEPTH + 1)
        ]
        for a in range(MAX_DEPTH + 1)
    ]
)
BIT_COUNTS = np.array([pattern.bit_count() for pattern in range(2**MAX_DEPTH)])


@njit(nogil=True, cache=True)
def credit_leaf(
    shap: np.ndarray,
    failed: np.ndarray,
    weight: np.ndarray,
    variables: np.ndarray,
    value: float,
    table: np.ndarray,
) -> None:
    """`failed` holds the people's patterns, then the background's."""
    people, width = shap.shape[1], len(variables)
    mass, is_seen = np.zeros(1 << width), np.zeros(1 << width, np.bool_)
    for k in range(len(weight)):
        mass[failed[people + k]] += weight[k]
    for i in range(people):
        is_seen[failed[i]] = True
    background = np.flatnonzero(mass)
    for mine in np.flatnonzero(is_seen):
        out, loss = BIT_COUNTS[mine], 0.0
        table[:width, mine] = 0
        for theirs in background:
            if mine & theirs == 0:  # otherwise no mix of the two rows gets here
                needed = BIT_COUNTS[theirs]
                loss += mass[theirs] * SHARES[out, needed]
                gain = mass[theirs] * SHARES[needed, out] * value
                for bit in range(width):
                    table[bit, mine] += gain * (theirs >> bit & 1)
        for bit in range(width):
            table[bit, mine] -= loss * value * (mine >> bit & 1)
    for bit in range(width):
        row, credit = shap[variables[bit]], table[bit]
        for i in range(people):
            row[i] += credit[failed[i]]


@njit(nogil=True, cache=True)
def credit_leaves(
    columns: np.ndarray,
    weight: np.ndarray,
    roots: np.ndarray,
    variable: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    leaf: np.ndarray,
) -> np.ndarray:
    rows, room = columns.shape[1], MAX_DEPTH + 2
    shap = np.zeros((len(columns), rows - len(weight)))
    table = np.zeros((MAX_DEPTH, 1 << MAX_DEPTH))
    failed, paths = np.zeros((room, rows), np.uint16), np.zeros((room, room), np.int32)
    stack, widths = np.zeros(room, np.int32), np.zeros(room, np.int32)
    for root in roots:
        top, stack[0], widths[0], failed[0] = 0, root, 0, 0
        while top >= 0:
            node, width = stack[top], widths[top]
            if children[node, 0] == node:
                credit_leaf(shap, failed[top], weight, paths[top, :width], leaf[node], table)
                top -= 1
                continue
            bit = 0
            while bit < width and paths[top, bit] != variable[node]:
                bit += 1
            paths[top, bit] = variable[node]
            paths[top + 1], widths[top : top + 2] = paths[top], max(width, bit + 1)
            left, right = failed[top], failed[top + 1]
            column, cut, flag = columns[variable[node]], threshold[node], np.uint16(1 << bit)
            for i in range(rows):
                above = flag if column[i] > cut else np.uint16(0)
                right[i] = left[i] | (flag ^ above)
                left[i] |= above
            stack[top : top + 2] = children[node]
            top += 1
    return shap


def forest_shap(
    forest: Trees, values: np.ndarray, background: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    columns = np.ascontiguousarray(np.vstack([values, background]).T)
    return credit_leaves(columns, weight, *forest.arrays).T

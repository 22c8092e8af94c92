"""Variance inflation factors, and which of a collinear set to drop."""

from collections.abc import Callable, Collection

import numpy as np
from statsmodels.stats.weightstats import DescrStatsW

# Keeps an exact duplicate invertible. It then scores about 1e11, far above any limit.
RIDGE = 1e-12
PARTNER_SHARE = 0.25  # of a variable's inflation, which goes if its partner does
Misfit = Callable[[list[int]], float]  # of a model of the outcome on some variables


class Collinearity:
    """Of variables that may have several columns, as a categorical one has."""

    def __init__(self, columns: np.ndarray, owners: np.ndarray, weight: np.ndarray) -> None:
        self.owners = owners
        self.correlations = DescrStatsW(columns, weight).corrcoef + RIDGE * np.eye(len(owners))

    def inverse(self, variables: list[int]) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """Of these variables' correlations, and where each one's columns are in it."""
        used = np.isin(self.owners, variables)
        places = {j: np.flatnonzero(self.owners[used] == j) for j in variables}
        return np.linalg.inv(self.correlations[np.ix_(used, used)]), places

    def factor(self, variable: int, block: np.ndarray) -> float:
        """Fox and Monette's (1992) generalised VIF per column. For one column, that is the VIF."""
        own = np.ix_(self.owners == variable, self.owners == variable)
        return abs(np.linalg.det(self.correlations[own] @ block)) ** (1 / len(block))

    def factors(self, variables: list[int]) -> list[float]:
        inverse, places = self.inverse(variables)
        return [self.factor(j, inverse[np.ix_(own, own)]) for j, own in places.items()]

    def partners(self, variable: int, among: list[int], limit: float) -> list[int]:
        """Those whose removal would take the variable under the limit, or well towards it."""
        inverse, places = self.inverse(among)
        own = places.pop(variable)
        block = inverse[np.ix_(own, own)]

        def without(other: np.ndarray) -> float:
            shared = inverse[np.ix_(other, own)]
            lost = shared.T @ np.linalg.solve(inverse[np.ix_(other, other)], shared)
            return self.factor(variable, block - lost)

        enough = max(limit, (1 - PARTNER_SHARE) * self.factor(variable, block))
        return [j for j, other in places.items() if without(other) < enough]


def drop_collinear(
    collinearity: Collinearity,
    variables: list[int],
    limit: float,
    forced: Collection[int],
    misfit: Misfit | None,
) -> tuple[list[int], dict[int, float], dict[int, list[int]]]:
    """Returns the variables left, each one's last VIF, and what any dropped one was collinear with.

    While some VIF is over the limit, one of that variable and its partners goes: the one that
    is missed least. Without `misfit`, the variable itself goes, as in the paper. A forced one
    never does.
    """
    left, last, reasons = list(variables), dict[int, float](), dict[int, list[int]]()
    while True:
        factors = dict(zip(left, collinearity.factors(left), strict=True))
        last |= factors
        # Of two that tie, the one listed first stays.
        for worst in sorted(left, key=lambda j: (-round(np.log(factors[j]), 3), -j)):
            if factors[worst] < limit:
                return left, last, reasons
            suspects = [worst]
            if misfit or worst in forced:
                suspects += collinearity.partners(worst, left, limit)
            if free := [j for j in suspects if j not in forced]:
                break
        else:
            return left, last, reasons
        dropped = free[0]
        if misfit and len(free) > 1:
            losses = {j: round(misfit([k for k in left if k != j]), 1) for j in free}
            dropped = min(free, key=lambda j: (losses[j], -j))
        reasons[dropped] = suspects[1:] if dropped == worst else [worst]
        left.remove(dropped)

"""Rao-Wu bootstrap replicates of a stratified cluster sample (Rao, Wu and Yue 1992)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ml.parallel import random_stream
from ml.people import People


@dataclass(frozen=True)
class Replicates:
    """One weight multiplier per PSU and replicate. Column 0 is the sample itself."""

    psus: np.ndarray
    multipliers: np.ndarray

    @classmethod
    def draw(cls, strata: np.ndarray, domain: People, count: int, seed: int) -> "Replicates":
        """`strata` gives the stratum of every PSU in the design, in the domain or not.

        Each stratum's n PSUs are resampled n - 1 times. Those outside the domain take part in
        the draw as one pooled category, so the domain's size varies as it should.
        """
        rng, psus = random_stream(seed, "replicates"), np.unique(domain.psu)
        multipliers = np.ones((len(psus), count + 1))
        sizes = np.bincount(strata)
        for stratum in np.unique(strata[psus]):
            members, size = np.flatnonzero(strata[psus] == stratum), sizes[stratum]
            if size == 1:
                # A lone PSU varies around zero, like R's survey.lonely.psu = "adjust".
                multipliers[members, 1:] = 2 * rng.integers(2, size=count)
                continue
            shares = np.r_[np.ones(len(members)), size - len(members)] / size
            draws = rng.multinomial(size - 1, shares, size=count)
            multipliers[members, 1:] = draws[:, :-1].T * (size / (size - 1))
        return cls(psus, multipliers)

    def totals(
        self, people: People, groups: np.ndarray, count: int, values: np.ndarray | float = 1.0
    ) -> np.ndarray:
        """The weighted total of `values` in each group (rows) and replicate (columns)."""
        cells = (groups, np.searchsorted(self.psus, people.psu))
        by_psu = sparse.csr_array((people.weight * values, cells), shape=(count, len(self.psus)))
        return by_psu @ self.multipliers

    def sums(self, people: People, values: np.ndarray) -> np.ndarray:
        """The weighted total of each column of `values` (rows) in each replicate (columns)."""
        cells = (np.searchsorted(self.psus, people.psu), np.arange(len(people)))
        by_psu = sparse.csr_array((people.weight, cells), shape=(len(self.psus), len(people)))
        return (by_psu @ values).T @ self.multipliers


def interval(replicated: np.ndarray) -> dict[str, np.ndarray]:
    """Estimates with 95% percentile intervals, from one row of replicates for each."""
    rows = np.atleast_2d(replicated)
    limits = np.full((2, len(rows)), np.nan)
    defined = np.isfinite(rows[:, 1:]).sum(axis=1)
    complete = defined == rows.shape[1] - 1
    limits[:, complete] = np.quantile(rows[complete, 1:], [0.025, 0.975], axis=1)
    for i in np.flatnonzero(~complete & (defined > rows.shape[1] / 2)):
        limits[:, i] = np.nanquantile(rows[i, 1:], [0.025, 0.975])
    return {"estimate": rows[:, 0], "ci_low": limits[0], "ci_high": limits[1]}

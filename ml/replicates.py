"""Rao-Wu bootstrap replicates of a stratified cluster sample (Rao, Wu and Yue 1992)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special, stats

from ml.parallel import random_stream
from ml.people import People

FEWEST_DEGREES = 5  # of freedom, for an interval or a test


@dataclass(frozen=True)
class Replicates:
    """One weight multiplier per PSU and replicate. Column 0 is the sample itself."""

    psus: np.ndarray
    multipliers: np.ndarray
    strata: np.ndarray
    as_percentiles: bool = False  # the paper's intervals

    @classmethod
    def draw(
        cls, strata: np.ndarray, domain: People, count: int, seed: int, as_percentiles: bool = False
    ) -> Replicates:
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
        return cls(psus, multipliers, strata, as_percentiles)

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

    def degrees(self, people: People) -> int:
        """Of freedom: PSUs less strata, and no more than the cases or the non-cases allow.

        A stratum costs no degree if some of its PSUs lie outside the domain.
        """
        inside = np.bincount(self.strata[np.unique(people.psu)], minlength=self.strata.max() + 1)
        by_design = np.minimum(inside, (np.bincount(self.strata) - 1).clip(1)).sum()
        by_class = (len(np.unique(people.psu[people.outcome == k])) - 1 for k in (0, 1))
        return int(min(by_design, *by_class))

    def interval(
        self,
        replicated: np.ndarray,
        people: People,
        is_share: np.ndarray | bool = False,
        widening: float = 1.0,
    ) -> dict[str, np.ndarray]:
        """Estimates about `people` with 95% intervals, from one row of replicates for each.

        They are Student's t on the replicates' standard error, for a share on the logit scale.
        NaN with too few degrees of freedom, or where the replicates do not vary.
        """
        rows = np.atleast_2d(replicated)
        estimate, limits = rows[:, 0], np.full((2, len(rows)), np.nan)
        usable = np.isfinite(rows[:, 1:]).mean(axis=1) > 0.5
        if self.as_percentiles:
            limits[:, usable] = np.nanquantile(rows[usable, 1:], [0.025, 0.975], axis=1)
        elif (degrees := self.degrees(people)) >= FEWEST_DEGREES:
            error = np.zeros(len(rows))
            error[usable] = np.nanstd(rows[usable, 1:], axis=1) * widening
            margin = np.outer([-1, 1], stats.t.ppf(0.975, degrees) * error)
            share = estimate.clip(1e-9, 1 - 1e-9)
            on_logits = special.expit(special.logit(share) + margin / (share * (1 - share)))
            limits = np.where(is_share, on_logits, estimate + margin)
            limits[:, error < 1e-12] = np.nan
        return {"estimate": estimate, "ci_low": limits[0], "ci_high": limits[1]}

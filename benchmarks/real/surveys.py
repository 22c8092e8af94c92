"""Repeated cluster samples from a real population whose outcome is planted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, stats
from scipy.special import expit

from benchmarks.real.plasmode import true_terms
from ml.people import People

PSU_EFFECT = 0.3  # the standard deviation of a PSU's own log odds, new in every sample
SHARE_OF_CASES = 0.1
FOLDS, TEST_SHARE, FEWEST_CASES = 5, 0.2, 3  # as in a default run


@dataclass(frozen=True)
class Population:
    people: People  # in the order of their strata and PSUs
    margin: np.ndarray  # each person's log odds, before their PSU's effect

    @classmethod
    def planted(cls, real: People, width: int, strength: float, seed: int) -> Population:
        """With the plasmode's 15 true factors, and so many variables in all."""
        rng = np.random.default_rng([seed, width])
        columns = dict(zip(real.variables, real.values.T, strict=True))
        terms = true_terms(columns, real.categorical, rng)
        true = [name for _, own, _ in terms for name in own]
        names = [*true, *(str(n) for n in rng.permutation(list(columns)) if n not in true)][:width]
        design = stats.zscore(np.column_stack([term for *_, term in terms]))
        sizes = rng.permutation(0.75 ** np.arange(len(terms))) * rng.choice([-1, 1], len(terms))
        values = np.column_stack([columns[name] for name in names])
        people = replace(real, variables=tuple(names), values=values)
        return cls.with_margin(people, strength * design @ sizes)

    @classmethod
    def with_margin(cls, people: People, margin: np.ndarray) -> Population:
        shift = optimize.brentq(lambda a: expit(margin + a).mean() - SHARE_OF_CASES, -20, 20)
        return cls(people, margin + shift)

    def census(self) -> People:
        """Everyone twice, as a case and as a non-case, weighted by the chance of each."""
        effects, shares = np.polynomial.hermite_e.hermegauss(15)
        risk = expit(self.margin[:, None] + PSU_EFFECT * effects) @ shares / shares.sum()
        twice = self.people.take(np.tile(np.arange(len(risk)), 2))
        outcome = np.repeat([1, 0], len(risk)).astype(np.int8)
        return replace(twice, outcome=outcome, weight=twice.weight * np.r_[risk, 1 - risk])

    def sample(self, psus: int, size: int, rng: np.random.Generator) -> tuple[People, np.ndarray]:
        """About `size` people, and each PSU's stratum. Test people have the fold 0.

        Neighbouring real PSUs form the strata. Two are drawn from each, and people from those.
        """
        real = self.people
        pools = np.array_split(np.unique(real.psu), psus // 2)
        while True:
            rows, weights = [], []
            for pool in pools:
                for chosen in rng.choice(pool, 2):
                    members = np.flatnonzero(real.psu == chosen)
                    count = max(2, round(len(members) * len(pool) / 2 * size / len(real)))
                    rows.append(rng.choice(members, count))
                    weights.append(real.weight[rows[-1]] * len(members) * len(pool) / 2 / count)
            psu = np.repeat(np.arange(len(rows)), list(map(len, rows)))
            taken, weight = np.concatenate(rows), np.concatenate(weights)
            risk = expit(self.margin[taken] + rng.normal(0, PSU_EFFECT, len(rows))[psu])
            is_test = rng.random(len(rows)) < TEST_SHARE
            people = replace(
                real.take(taken),
                ids=np.arange(len(taken)).astype(str).astype(object),
                outcome=(rng.random(len(taken)) < risk).astype(np.int8),
                weight=weight,
                copies=np.round(3 * weight / weight.mean()).astype(int),
                fold=np.where(is_test, 0, rng.integers(1, FOLDS + 1, len(rows)))[psu],
                psu=psu,
            )
            cases = np.bincount(people.fold, people.outcome * (people.copies > 0))[people.folds]
            if is_test.any() and len(cases) > 3 and cases.min() >= FEWEST_CASES:  # or it is refused
                return people, np.arange(len(rows)) // 2

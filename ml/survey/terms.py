"""How each variable enters the regression that gives its odds ratios."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from ml import weighted
from ml.people import People

FEWEST_OF_EACH = 5  # cases and non-cases at a level, for an interval
OVERLAP = 0.9
Models = list[list["Term"]]


@dataclass(frozen=True)
class Term:
    variable: str
    level: float | None  # None for a slope
    reference: float | None
    per_units: float
    center: float = 0

    def column(self, people: People) -> np.ndarray:
        values = people.column(self.variable)
        if self.level is None:
            return (values - self.center) / self.per_units
        return 1.0 * (values == self.level)


def round_unit(spread: float) -> float:
    """The largest of ... 0.5, 1, 5, 10, 50 ... that is within one standard deviation."""
    power = 10.0 ** np.floor(np.log10(spread))
    return float(f"{5 * power if 5 * power <= spread else power:.0e}")


def scarcer_class(people: People, rows: np.ndarray) -> int:
    return int(np.bincount(people.outcome[rows], minlength=2).min())


def slope(people: People, name: str, kind: str) -> Term:
    values = people.column(name)
    known = ~np.isnan(values)
    mean, spread = map(float, weighted.moments(values[known], people.weight[known]))
    if kind != "continuous":
        return Term(name, None, None, 1.0, mean)
    is_count = bool((values[known] % 1 == 0).all())
    return Term(name, None, None, max(round_unit(spread), 1.0 * is_count), mean)


def levels(people: People, name: str, kind: str, reference: float | None) -> list[Term]:
    """Against `reference`, or else the commonest category, or an ordinal's zero or lowest level.

    A level with too few cases is passed over as the default, since it would spoil all the others.
    """
    values = people.column(name)
    found = np.unique(values[~np.isnan(values)]).tolist()
    if reference not in found:
        usable = [v for v in found if scarcer_class(people, values == v) >= FEWEST_OF_EACH]
        commonest = max(usable or found, key=lambda v: people.weight[values == v].sum())
        reference = min(usable, key=abs) if usable and kind == "ordinal" else commonest
    return [Term(name, level, reference, 1.0) for level in found if level != reference]


def share_a_level(first: np.ndarray, second: np.ndarray) -> bool:
    """As "does not drink" is a level of both how often and how much, by canonical correlation."""
    known = ~np.isnan(first + second)
    counts = stats.contingency.crosstab(first[known], second[known]).count
    if min(counts.shape) < 2:
        return False
    scaled = counts / np.sqrt(np.outer(counts.sum(axis=1), counts.sum(axis=0)))
    return bool(np.linalg.svd(scaled, compute_uv=False)[1] > OVERLAP)


def models_for(people: People, kinds: dict[str, str], references: dict[str, float]) -> Models:
    """First the model with ordinal variables as trends. Further ones have them by level.

    Two that share a level could not both be estimated, so they go in different models.
    """
    groups: list[list[str]] = []
    for name in (name for name, kind in kinds.items() if kind == "ordinal"):
        for group in groups:
            if not any(share_a_level(people.column(name), people.column(n)) for n in group):
                group.append(name)
                break
        else:
            groups.append([name])
    return [
        [
            term
            for name, kind in kinds.items()
            for term in (
                levels(people, name, kind, references.get(name))
                if kind == "categorical" or name in by_level
                else [slope(people, name, kind)]
            )
        ]
        for by_level in [[], *groups]
    ]

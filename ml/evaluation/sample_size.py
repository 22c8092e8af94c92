"""How many people a prediction model needs, by the criteria of Riley et al. (Stat Med 2019)."""

import numpy as np
import polars as pl
from scipy import special, stats

from ml.people import People

SHRINKAGE, OPTIMISM, MARGIN = 0.9, 0.05, 0.05


def parameters(people: People) -> int:
    """Those of a plain logistic model. Any model that also learns shapes has more."""
    return sum(
        len(np.unique(column[~np.isnan(column)])) - 1 if name in people.categorical else 1
        for name, column in zip(people.variables, people.values.T, strict=True)
    )


def entropy(risk: np.ndarray | float) -> np.ndarray:
    return special.entr(risk) + special.entr(1 - risk)


def cox_snell(auc: float, prevalence: float) -> float:
    """R² at this AUC, if scores are normal in each class (Riley, Van Calster and Collins 2021)."""
    gap = np.sqrt(2) * stats.norm.ppf(min(auc, 0.999))
    scores, weight = np.polynomial.hermite_e.hermegauss(80)
    risks = special.expit(
        special.logit(prevalence) + gap * np.add.outer([-gap / 2, gap / 2], scores)
    )
    left = np.array([1 - prevalence, prevalence]) @ entropy(risks) @ weight / weight.sum()
    return float(1 - np.exp(-2 * (entropy(prevalence) - left)))


def needed(count: int, r_squared: float, prevalence: float) -> dict[str, int]:
    """People, by each criterion, for so many parameters."""

    def for_shrinkage(factor: float) -> float:
        return count / ((factor - 1) * np.log(1 - r_squared / factor))

    largest = 1 - np.exp(-2 * entropy(prevalence))
    found = {"prevalence": (1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)}
    if r_squared > 0:
        found["shrinkage"] = for_shrinkage(SHRINKAGE)
        found["optimism"] = for_shrinkage(r_squared / (r_squared + OPTIMISM * largest))
    return {name: int(np.ceil(people)) for name, people in found.items()}


def assess(training: People, auc: float) -> pl.DataFrame:
    """One row per criterion. At an AUC of chance, no number of people meets the first two."""
    people = training.take(np.unique(training.ids, return_index=True)[1])
    count, prevalence = parameters(people), float(people.outcome.mean())
    r_squared = cox_snell(auc, prevalence) if auc > 0.501 else 0.0
    found, criteria = needed(count, r_squared, prevalence), ["shrinkage", "optimism", "prevalence"]
    return pl.DataFrame(
        {"criterion": criteria, "needed": pl.Series(map(found.get, criteria), dtype=pl.Int64)}
    ).with_columns(
        people=len(people),
        cases=int(people.outcome.sum()),
        parameters=count,
        r_squared=r_squared,
        is_met=(pl.col("needed") <= len(people)).fill_null(False),
    )

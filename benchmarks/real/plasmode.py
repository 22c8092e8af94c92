"""Real people's variables and weights, with an outcome whose causes are planted."""

from dataclasses import dataclass, replace

import numpy as np
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.special import expit

from ml.people import People

NOISE = 10  # permuted columns
SIZES = (0.06, 0.5)  # of an effect, as a log odds ratio per standard deviation of its term
RARE = 0.02
MEASURED = ["threshold"] * 3 + ["U-shaped"] * 2 + ["rare yes/no"] * 2 + ["interaction"] * 2
LINEAR = 4


@dataclass(frozen=True)
class Planted:
    people: People
    shapes: dict[str, str]  # of each true factor
    z: dict[str, float]  # its statistic in the true model, fitted to these people
    noise: list[str]


def filled(column: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(column), np.nanmedian(column), column)


def normal_scores(column: np.ndarray) -> np.ndarray:
    return stats.norm.ppf((stats.rankdata(filled(column)) - 0.5) / len(column))


def true_terms(
    columns: dict[str, np.ndarray], categorical: tuple[str, ...], rng: np.random.Generator
) -> list[tuple[str, list[str], np.ndarray]]:
    """Each effect's shape, variables and term. A rare factor replaces its measurement."""
    names = [str(name) for name in rng.permutation(list(columns))]
    measured = [n for n in names if len(np.unique(filled(columns[n]))) > 20]
    terms = []
    for shape in MEASURED:
        own = [measured.pop() for _ in range(1 + (shape == "interaction"))]
        x = normal_scores(columns[own[0]])
        if shape == "threshold":
            term = x > np.quantile(x[x < x.max()], rng.uniform(0.5, 0.9))
        elif shape == "U-shaped":
            term = x**2
        elif shape == "interaction":
            term = x * normal_scores(columns[own[1]])
        else:
            term = columns[own[0]] = 1.0 * (x >= np.quantile(x, 1 - RARE))
        terms.append((shape, own, term))
    used = {name for _, own, _ in terms for name in own}
    for name in [name for name in names if name not in used][:LINEAR]:
        column = filled(columns[name])
        if name in categorical:
            column = rng.normal(size=int(column.max()) + 1)[column.astype(int)]
        terms.append(("linear", [name], stats.zscore(column).clip(-4, 4)))
    return terms


def plant(
    real: People, count: int, seed: int, has_informative_weights: bool, share_of_cases: float = 0.09
) -> Planted:
    """With informative weights, the survey finds cases more easily, and most easily among those
    with one of the noise variables. Their weights are lower, so in the population it is noise."""
    rng = np.random.default_rng([seed, count])
    people = real.take(np.sort(rng.permutation(len(real))[:count]))
    count = len(people)
    columns = dict(zip(people.variables, people.values.T, strict=True))
    terms = true_terms(columns, people.categorical, rng)
    decoy = rng.random(count) < 0.3
    copied = [str(name) for name in rng.choice(people.variables, NOISE - 1, replace=False)]
    noise = {f"shuffled {name}": rng.permutation(columns[name]) for name in copied}
    noise["shuffled flag"] = 1.0 * decoy

    design = stats.zscore(np.column_stack([term for *_, term in terms]))
    sizes = np.exp(rng.uniform(*np.log(SIZES), len(terms))) * rng.choice([-1, 1], len(terms))
    ease = np.where(decoy, 3.0, 1.5) if has_informative_weights else np.ones(count)
    margin = design @ sizes + np.log(ease)
    risk = expit(
        margin + optimize.brentq(lambda a: expit(margin + a).mean() - share_of_cases, -20, 20)
    )
    outcome = (rng.random(count) < risk).astype(np.int8)
    weight = people.weight / np.where(outcome, ease, 1)

    true_model = sm.GLM(outcome, sm.add_constant(design), sm.families.Binomial(), np.log(ease))
    found = list(zip(terms, true_model.fit().tvalues[1:], strict=True))
    columns |= noise
    planted = replace(
        people,
        variables=tuple(columns),
        values=np.column_stack(list(columns.values())),
        outcome=outcome,
        weight=weight,
        copies=np.round(3 * weight / weight.mean()).astype(int),
        categorical=(*people.categorical, *(f"shuffled {name}" for name in people.categorical)),
    )
    return Planted(
        planted,
        {name: shape for (shape, own, _), _ in found for name in own},
        {name: abs(z) for (_, own, _), z in found for name in own},
        list(noise),
    )

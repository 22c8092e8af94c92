"""Standing in for the whole training population with a few weighted paths.

A SHAP value is a mean over background rows and over orders of the variables. Random samples of
either converge slowly. So a large pool of paths is walked for a few pilot people, and the few
paths and weights that best reproduce the pool's mean for them are used for everyone.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier

from ml import weighted
from ml.estimators import score_of
from ml.explanation.paths import Paths
from ml.fitted import Reference
from ml.settings import Budget

HELD_OUT = slice(2, None, 4)  # pilots that only measure the error
SMALL_ERROR, FEWEST_PATHS = 0.03, 60
EVENNESS = 0.002  # a ridge on the paths' weights, which then carry over to other people


def matched_weights(features: np.ndarray, start: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The weights nearest to `start` at which the features' means hit the target."""
    mean, spread = weighted.moments(features, start)
    scale, root = np.where(spread > 1e-9, spread, np.inf), np.sqrt(start)
    system = (features - mean).T / scale[:, None] * root
    return start + root * np.linalg.lstsq(system, (target - mean) / scale, 1e-4)[0]


def unusualness(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Each row's distance from the mean. Large for someone with a rare condition."""
    mean, spread = weighted.moments(values, weight)
    return np.linalg.norm((values - mean) / np.where(spread > 0, spread, 1), axis=1) + 1


def constrained_fit(
    gram: np.ndarray, moment: np.ndarray, sums: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    """Least squares, subject to `sums @ weight == totals`."""
    system = np.block([[gram, sums.T], [sums, np.zeros((len(sums), len(sums)))]])
    return np.linalg.lstsq(system, np.r_[moment, totals], 1e-13)[0][: len(gram)]


def telling_sample(
    score: np.ndarray, values: np.ndarray, weight: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows, and weights that add up to 1.

    Unusual and high-scoring rows sway a mean most, so they are sampled more and weigh less.
    """
    pull = unusualness(values, weight) ** 2 * (score + np.average(score, weights=weight) + 1e-9)
    order = np.argsort(score, kind="stable")
    rows = order[weighted.systematic_sample((weight * pull)[order], size, rng)]
    return rows, 1 / pull[rows] / np.sum(1 / pull[rows])


def pool(
    score: np.ndarray, values: np.ndarray, weight: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """Rows and weights with the population's mean output and low moments, and that mean."""
    share = weight / weight.sum()
    base_value = float(share @ score)
    if len(values) <= size:
        return values, share, base_value
    rows, start = telling_sample(score, values, weight, size, rng)
    features = np.c_[values, values * score[:, None], score**2, score]
    features = features[:, -size // 4 :]  # leaves the weights room, however many variables
    matched = matched_weights(features[rows], start, share @ features)
    # Whatever else could not be met, the mean output is: SHAP values add up from it.
    gap = score[rows] - start @ score[rows]
    matched += start * gap * (base_value - matched @ score[rows]) / max(start @ gap**2, 1e-300)
    return values[rows], matched, base_value


def choose_paths(
    pilot: np.ndarray, weight: np.ndarray, sums: np.ndarray, counts: Sequence[int]
) -> Iterator[tuple[list[int], np.ndarray]]:
    """Orthogonal least squares: adds the path that most reduces the pilots' error, and repeats."""
    deviation = pilot - weight @ pilot
    sizes = np.einsum("ij,ij->i", deviation, deviation)
    typical = max(np.median(sizes), 1e-300)
    # Minimising w'Gw with weights that add up to 1 is maximising 1'G^-1 1, a row of G at a time.
    gram, factor = np.zeros((2, max(counts), len(pilot)))
    unexplained, variance = np.ones(len(pilot)), sizes / typical + EVENNESS
    chosen: list[int] = []
    for count in counts:
        for k in range(len(chosen), min(count, len(pilot))):
            merit = np.where(unexplained > 0, unexplained**2 / np.maximum(variance, 1e-12), 0)
            merit[chosen] = -1
            chosen.append(best := int(np.argmax(merit)))
            gram[k] = deviation @ deviation[best] / typical
            gram[k, best] += EVENNESS
            factor[k] = (gram[k] - factor[:k, best] @ factor[:k]) / np.sqrt(variance[best])
            unexplained = unexplained - factor[k] * unexplained[best] / np.sqrt(variance[best])
            variance = variance - factor[k] ** 2
        among, zeros = gram[: len(chosen), chosen], np.zeros(len(chosen))
        yield list(chosen), constrained_fit(among, zeros, sums[:, chosen], sums @ weight)


def references_for(
    classifier: BaseEstimator,
    owners: np.ndarray,
    values: np.ndarray,
    weight: np.ndarray,
    budget: Budget,
    rng: np.random.Generator,
) -> list[Reference]:
    """With ever more paths. `values` and `weight` are those of the training population."""
    rows, share, base_value = pool(
        score_of(classifier, values), values, weight, budget.background, rng
    )
    repeats = -(-budget.background // len(rows))  # a small population gets several orders a row
    rows, share = np.tile(rows, (repeats, 1)), np.tile(share, repeats) / repeats
    orders = rng.permuted(np.tile(np.arange(owners.max() + 1), (len(rows), 1)), axis=1)
    score = score_of(classifier, rows)
    pilots = rows[
        np.argsort(score, kind="stable")[
            weighted.systematic_sample(np.ones(len(rows)), budget.pilots, rng)
        ]
    ]
    walked = Paths(classifier, owners).steps(pilots, rows, orders)
    walked /= np.linalg.norm(np.tensordot(share, walked, 1), axis=0) + 1e-12
    # Every person counts alike, and a minor variable nearly as much as a major one.
    sizes = np.abs(np.tensordot(share, walked, 1)).mean(axis=1, keepdims=True)
    fitted = np.delete(walked / (sizes + 0.02), HELD_OUT, axis=2).reshape(len(rows), -1)
    sums = np.array([np.ones(len(rows)), score])
    target, found = np.tensordot(share, walked, 1), []
    for chosen, weights in choose_paths(fitted, share, sums, budget.paths):
        missed = np.tensordot(weights, walked[chosen], 1) - target
        error = float(np.linalg.norm(missed[:, HELD_OUT], axis=0).mean())
        found.append(Reference(rows[chosen], weights, orders[chosen], base_value, error))
        if is_enough(found[-1], classifier):
            break
    return found


def is_enough(reference: Reference, classifier: BaseEstimator, share: float = 1.0) -> bool:
    """For a classifier with this share of a model.

    Members' errors are independent, so a whole model ends up as accurate as a lone classifier.
    """
    # A forest's deep trees are the roughest: their importance needs more paths to settle.
    fewest = FEWEST_PATHS * (2 if isinstance(classifier, RandomForestClassifier) else 1)
    is_long = len(reference.rows) >= fewest * share
    return is_long and reference.error < SMALL_ERROR / share**0.5


def enough(references: list[Reference], classifier: BaseEstimator, share: float = 1.0) -> Reference:
    """The shortest that is accurate enough, or else the longest."""
    return next((r for r in references if is_enough(r, classifier, share)), references[-1])

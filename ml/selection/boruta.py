"""Boruta's decision, stopped once further trials are unlikely to change it."""

import numpy as np
import polars as pl
from scipy import stats

from ml.parallel import Runner
from ml.selection.trial import Trials, hits

ALL_TRIALS = 1000
ROUND = 16  # fixed, so that where it stops does not depend on the number of workers
DOUBT = 0.001


def p_values(hit_counts: np.ndarray, trials: int) -> np.ndarray:
    return stats.binom.sf(hit_counts - 1, trials, 0.5)


def chance_of_change(hit_counts: np.ndarray, trials: int, level: float) -> np.ndarray:
    """The predictive probability that all the trials would give another verdict than these.

    The hits still to come are beta-binomial, from a Jeffreys prior on the hit rate.
    """
    if trials >= ALL_TRIALS:
        return np.zeros(len(hit_counts))
    needed = np.argmax(p_values(np.arange(ALL_TRIALS + 1), ALL_TRIALS) < level)
    counts, variable = np.unique(hit_counts, return_inverse=True)
    more = np.arange(ALL_TRIALS - trials + 1)[:, None]
    chances = stats.betabinom.pmf(more, ALL_TRIALS - trials, counts + 0.5, trials - counts + 0.5)
    falls_short = chances.sum(axis=0, where=counts + more < needed)[variable]
    return np.where(p_values(hit_counts, trials) < level, falls_short, 1 - falls_short)


def boruta(
    trials: Trials, width: int, alpha: float, limit: int, seed: int, run: Runner
) -> pl.DataFrame:
    """One row for each of the `width` variables, after at most `limit` trials."""
    level, step = alpha / width, ROUND if limit < ALL_TRIALS else ALL_TRIALS
    hit_counts, done = np.zeros(width, int), 0
    is_borderline = np.ones(width, bool)
    while done < limit and is_borderline.any():
        numbers = range(done, min(done + step, limit))
        hit_counts += np.sum(run("Boruta trials", hits, (trials, width, seed), numbers), axis=0)
        done = numbers.stop
        is_borderline = chance_of_change(hit_counts, done, level) > DOUBT
    p_value = p_values(hit_counts, done)
    return pl.DataFrame(
        {
            "trials": np.full(width, done),
            "hits": hit_counts,
            "p_value": p_value,
            "is_borderline": is_borderline,
            "is_kept": p_value < level,
        }
    )

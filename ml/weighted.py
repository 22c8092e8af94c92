"""Weighted summaries."""

import numpy as np


def quantiles(values: np.ndarray, weight: np.ndarray, levels: np.ndarray | float) -> np.ndarray:
    """The lowest values with at least those shares of the weight at or below them."""
    order = np.argsort(values)  # np.quantile gives the same, from a slower stable sort
    reach = np.cumsum(weight[order])
    return values[order[np.searchsorted(reach, levels * reach[-1] * (1 - 1e-12))]]


def moments(values: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and standard deviation down the rows."""
    share = weight / weight.sum()
    mean = share @ values
    return mean, np.sqrt(share @ (values - mean) ** 2)


def bins(values: np.ndarray, weight: np.ndarray, count: int) -> np.ndarray:
    """Numbers up to `count` groups of about equal weight from 0. Equal values share a group."""
    distinct = np.unique(values)
    if len(distinct) <= count:
        return np.searchsorted(distinct, values)
    cuts = quantiles(values, weight, np.arange(1, count) / count)
    return np.searchsorted(np.unique(cuts), values)


def systematic_sample(weight: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Rows in proportion to their weight, spread evenly along their order."""
    reach = np.cumsum(weight) / weight.sum()
    return np.searchsorted(reach, (np.arange(size) + rng.random()) / size).clip(max=len(weight) - 1)

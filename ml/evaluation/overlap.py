"""Knowing training people again in another file, by their values."""

import numpy as np

FEWEST_SHARED_IDS = 10


def at_precision(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Both columns as one, with no more decimals than the new one was saved with."""
    decimals = next((d for d in range(3) if np.allclose(new, new.round(d), 0, equal_nan=True)), 3)
    return np.r_[old, new].round(decimals)


def as_codes(training: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Equal values get one number, and a blank gets 0."""
    both = np.column_stack(list(map(at_precision, training.T, new.T, strict=True)))
    both = np.nan_to_num(both, nan=-np.inf, neginf=-np.inf)
    codes = np.column_stack(
        [np.unique(np.r_[-np.inf, c], return_inverse=True)[1][1:] for c in both.T]
    )
    return codes[: len(training)], codes[len(training) :]


def by_values(training: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Which new rows repeat a training row, beyond what chance explains."""
    training, new = as_codes(training, new)
    patterns = np.unique(np.vstack([training, new]), axis=0, return_inverse=True)[1]
    counts = np.bincount(patterns[: len(training)], minlength=len(patterns))
    twins = counts[patterns[len(training) :]]
    # The chance that a stranger matches someone who was unique (Good 1953).
    expected = len(new) * (2 * np.sum(counts == 2) + 1) / len(training)
    if np.sum(twins == 1) > 3 * expected + 10:
        return twins > 0
    # Failing that, a match counts if its values are so rare that it cannot be a coincidence.
    surprise = np.zeros(len(new))
    for old, own in zip(training.T, new.T, strict=True):
        shares = np.bincount(old, minlength=own.max() + 1).clip(1) / len(old)
        surprise -= np.where(own > 0, np.log(shares[own]), 0)
    return (twins > 0) & (surprise > 1.5 * np.log(len(training) * len(new)) + 5)


def by_ids(training: np.ndarray, new: np.ndarray) -> bool:
    """Whether rows paired by ID are the same people, and not merely numbered alike."""
    if len(new) < FEWEST_SHARED_IDS:
        return False
    kappas = []
    for old, own in zip(*(codes.T for codes in as_codes(training, new)), strict=True):
        size = max(old.max(), own.max()) + 1
        chance = np.bincount(old, minlength=size) @ np.bincount(own, minlength=size) / len(own) ** 2
        kappas += [(np.mean(old == own) - chance) / (1 - chance)] if chance < 0.9 else []
    return bool(kappas and np.mean(kappas) > 0.6)

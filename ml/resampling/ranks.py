"""Intervals for the recommended model's importances and ranks."""

import numpy as np
import polars as pl
from scipy import stats

from ml.people import People
from ml.replicates import Replicates
from ml.roc import ratio


def among_explained(shap: np.ndarray, explained: People, replicates: Replicates) -> np.ndarray:
    """Each variable's importance (columns) in the sample, and then in each replicate (rows)."""
    totals = replicates.sums(explained, np.c_[np.abs(shap), np.ones(len(explained))])
    return ratio(totals[:-1], totals[-1]).T


def as_shares(sizes: np.ndarray) -> np.ndarray:
    return ratio(sizes, sizes.sum(axis=-1, keepdims=True))


def scatter(draws: np.ndarray, center: np.ndarray | None = None) -> np.ndarray:
    """The mean products of their deviations, from their own mean unless a centre is given."""
    draws = draws[np.isfinite(draws).all(axis=1)]
    if len(draws) < 2:
        return np.zeros((draws.shape[1], draws.shape[1]))
    deviations = draws - (draws.mean(axis=0) if center is None else np.nan_to_num(center))
    return deviations.T @ deviations / (len(draws) - (center is None))


def uncertainty(
    importance: pl.DataFrame, replicated: np.ndarray, refits: pl.DataFrame, psus: int
) -> pl.DataFrame:
    """For each row of `importance`, from refits on halves of so many training PSUs.

    The variance is that of refitting plus that of who was explained, which `replicated` shows.
    A rank may be any that is left by the variables whose share clearly differs from its own.
    """
    size, share = (importance[name].fill_null(0).to_numpy() for name in ("mean_abs_shap", "share"))
    sizes, unchanged = refits["mean_abs_shap"].to_numpy(), refits["unchanged"].to_numpy()[0]
    to_whole = (psus // 2) / (psus - psus // 2)
    t = stats.t.ppf(0.975, 1 / (1 / (len(refits) - 1) + 1 / (psus - 1)))
    of_people = scatter(as_shares(replicated[1:]))

    # An importance cannot fall below zero, so the refits of a low one cluster. Their distance from
    # the whole sample's value makes up for that.
    of_sizes = to_whole * scatter(sizes, unchanged) + scatter(replicated[1:])
    of_shares = to_whole * scatter(as_shares(sizes), as_shares(unchanged)) + of_people
    size_margin, share_margin = t * np.sqrt(of_sizes.diagonal()), t * np.sqrt(of_shares.diagonal())
    joint = to_whole * scatter(as_shares(sizes)) + of_people
    of_gaps = np.add.outer(joint.diagonal(), joint.diagonal()) - 2 * joint
    is_above = np.subtract.outer(share, share) > t * np.sqrt(of_gaps.clip(0))
    is_tied = ~is_above & ~is_above.T & ~np.eye(len(share), dtype=bool)

    order = importance["rank"].arg_sort().to_numpy()
    names = importance["variable"].gather(order)
    signs = np.sign(refits["direction"].to_numpy()), np.sign(importance["direction"].to_numpy())
    return importance.select("variable").with_columns(
        ci_low=(size - size_margin).clip(0),
        ci_high=size + size_margin,
        share_low=(share - share_margin).clip(0),
        share_high=(share + share_margin).clip(max=1),
        rank_low=1 + is_above.sum(axis=0),
        rank_high=len(share) - is_above.sum(axis=1),
        tied_with=pl.Series([names.filter(row[order]) for row in is_tied], dtype=pl.List(str)),
        direction_share=np.mean(signs[0] == signs[1], axis=0),
        kept_share=refits["is_kept"].to_numpy().mean(axis=0),
        refits=len(refits),
    )

"""True factors and noise kept, beside BorutaPy, on the plasmode."""

from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np
import polars as pl
from boruta import BorutaPy
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier

from benchmarks.measure import show, timed
from benchmarks.real.plasmode import plant
from ml.people import People
from ml.prepare import Preparation
from ml.selection.stage import KEPT_ANYWAY, select
from ml.settings import Recipe, Selection

SIZES = (1500, 5000, 30_000)
STRONG = 4  # |z|
WAYS = ("ours", "BorutaPy")


def boruta_py(people: People, seed: int) -> set[str]:
    """On LightGBM's gain, with six controls per case. A category's level keeps its variable."""
    plain = Preparation(people.categorical_columns, reduce_skew=False, flag_missing=False)
    controls = min(6 * people.outcome.sum(), (1 - people.outcome).sum())
    sampler = RandomUnderSampler(sampling_strategy={0: controls}, random_state=seed)
    model = LGBMClassifier(
        num_leaves=3,
        learning_rate=0.5,
        min_split_gain=10,
        max_bin=31,
        importance_type="gain",
        n_jobs=1,
        verbosity=-1,
    )
    rows = sampler.fit_resample(plain.fit_transform(people.values), people.outcome)
    search = BorutaPy(model, n_estimators=60, random_state=seed).fit(*rows)
    return {people.variables[j] for j in plain.owners_[search.support_]}


def draw(real: People, size: int, seed: int) -> pl.DataFrame:
    """One row per variable. Every other draw has weights that relate to the outcome."""
    planted = plant(real, size, seed, has_informative_weights=seed % 2 == 1)
    ours, rows = timed(select, planted.people, {}, Selection(), Recipe(seed=seed))
    theirs, kept = timed(boruta_py, planted.people, seed)
    kinds = planted.shapes | dict.fromkeys(planted.noise, "noise")
    return rows.select(
        "variable",
        size=size,
        seed=seed,
        kind=pl.col("variable").replace_strict(kinds, default="other"),
        z=pl.col("variable").replace_strict(planted.z, default=0.0),
        by_vif=pl.col("dropped_by").eq_missing("vif"),
        # Keeping everything for want of a verdict finds no factor.
        ours=pl.col("is_kept") & pl.col("detail").ne_missing(KEPT_ANYWAY),
        BorutaPy=pl.Series([name in kept for name in rows["variable"]]),
        ours_cpu=ours.cpu,
        BorutaPy_cpu=theirs.cpu,
    )


def counts(rows: pl.DataFrame) -> str:
    return f"{rows['ours'].sum()} / {rows['BorutaPy'].sum()} of {len(rows)}"


def lines(found: pl.DataFrame) -> Iterator[list[str]]:
    is_true, is_strong = pl.col("z") > 0, pl.col("z") >= STRONG
    is_decoy = (pl.col("variable") == "shuffled flag") & (pl.col("seed") % 2 == 1)
    shapes = sorted(found.filter(is_true)["kind"].unique(), key=str.lower)
    groups = {
        "True factors": is_true,
        **{f"- {shape}": pl.col("kind") == shape for shape in shapes},
        f"True factors with z of {STRONG} or more": is_strong,
        "- of them, those that our VIF dropped": is_strong & pl.col("by_vif"),
        "Noise": pl.col("kind") == "noise",
        "- of it, tied to the outcome by the sampling": is_decoy,
        "Real variables without an effect": pl.col("kind") == "other",
    }
    by_size = found.partition_by("size")
    for label, condition in groups.items():
        yield [label, *(counts(rows.filter(condition)) for rows in by_size)]
    seconds = [[np.mean(rows[f"{way}_cpu"].to_numpy()) for way in WAYS] for rows in by_size]
    yield ["CPU s for one draw", *("{:.1f} / {:.1f}".format(*pair) for pair in seconds)]


def report(pool: Executor, real: People, seeds: range) -> None:
    jobs = [pool.submit(draw, real, size, seed) for size in SIZES for seed in seeds]
    found = pl.concat(job.result() for job in jobs)
    title = f"Kept by us / by BorutaPy, in {len(seeds)} draws at each size"
    show(title, ["", *(f"{size:,} people" for size in SIZES)], lines(found))

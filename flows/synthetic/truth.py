"""The model that gives synthetic people their disease."""

import numpy as np
import polars as pl
from scipy.special import expit

# Independent of the outcome and of everything that causes it.
NOISE = (
    "strength_training",
    "hbsag",
    "has_hepatitis_b",
    "white_cells",
    "has_urine_nitrite",
    "urine_ketone",
    "urine_bilirubin",
    "has_high_triglycerides",
)
INTERCEPT = -3.46
_decades = (pl.col("age") - 60) / 10
# Each term's log odds ratio and its form. A term named after a variable is its main effect.
TERMS: dict[str, tuple[float, pl.Expr]] = {
    "age": (0.72, _decades),
    "is_female": (-0.55, pl.col("is_female")),
    "has_hypertension": (0.62, pl.col("has_hypertension")),
    "has_diabetes": (0.55, pl.col("has_diabetes")),
    "has_high_cholesterol": (0.50, pl.col("has_high_cholesterol")),
    "has_irregular_pulse": (0.80, pl.col("has_irregular_pulse")),
    "is_high_school_graduate": (-0.22, pl.col("is_high_school_graduate")),
    "monthly_income": (-0.14, (pl.col("monthly_income") / 250).log()),
    "drinking_frequency": (-0.11, pl.col("drinking_frequency") - 3),
    "stress": (0.20, pl.col("stress") - 1),
    "bmi": (0.05, pl.col("bmi") - 24),
    "urine_protein": (0.15, pl.col("urine_protein")),
    "age squared": (-0.12, _decades**2),
    "age x drinking": (-0.03, _decades * (pl.col("drinking_frequency") - 3)),
    "hypertension x diabetes": (-0.25, pl.col("has_hypertension") & pl.col("has_diabetes")),
}


def terms(people: pl.DataFrame) -> pl.DataFrame:
    return people.select(form.cast(pl.Float64).alias(name) for name, (_, form) in TERMS.items())


def probability(people: pl.DataFrame) -> np.ndarray:
    """The true chance of current, diagnosed disease, from values before any went missing."""
    effects = np.array([effect for effect, _ in TERMS.values()])
    return expit(INTERCEPT + terms(people).to_numpy() @ effects)

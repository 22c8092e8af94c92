"""The ridge logistic model by which variables are judged, and its SHAP importance."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ml.balancing import Rows
from ml.prepare import Preparation

# The penalty, on terms of unit variance: a prior of about 0.3 per standard deviation, or in a
# large cohort a share of its information, which keeps correlated terms from swinging apart.
LEAST_PENALTY, PENALTY_SHARE = 10, 0.02


@dataclass(frozen=True)
class Terms:
    """A design matrix, with the variables that each of its columns speaks for."""

    values: np.ndarray  # (people, terms)
    belongs: np.ndarray  # (terms, variables); a product belongs to both of its variables
    is_line: np.ndarray  # of each term: a variable's plain value, or one of its levels
    outcome: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, rows: Rows, preparation: Preparation) -> Terms:
        """The lines, and the flags for missing values."""
        varies = np.ptp(rows.values, axis=0) > 0
        return cls(
            stats.zscore(rows.values[:, varies].astype(float)).astype(np.float32),
            preparation.owners_[varies, None] == np.arange(len(preparation.fill_)),
            ~preparation.is_flag[varies],
            rows.outcome,
            rows.weight,
        )

    @property
    def owners(self) -> np.ndarray:
        """Each term's variable, or the first of a product's two."""
        return self.belongs.argmax(axis=1)

    def take(self, terms: np.ndarray) -> Terms:
        return replace(
            self,
            values=self.values[:, terms],
            belongs=self.belongs[terms],
            is_line=self.is_line[terms],
        )

    def only(self, variables: list[int]) -> Terms:
        return self.take(np.delete(self.belongs, variables, axis=1).sum(axis=1) == 0)

    def plus(self, values: np.ndarray, belongs: np.ndarray) -> Terms:
        return replace(
            self,
            values=np.hstack([self.values, values], dtype=np.float32),
            belongs=np.vstack([self.belongs, belongs]),
            is_line=np.pad(self.is_line, (0, len(belongs))),
        )

    def fit(self) -> LogisticRegression:
        information = 1 / np.sum(1 / np.bincount(self.outcome, self.weight))
        penalty = max(LEAST_PENALTY, PENALTY_SHARE * information)
        model = LogisticRegression(C=1 / penalty, max_iter=500)
        return model.fit(self.values, self.outcome, self.weight)

    def risk(self) -> np.ndarray:
        return self.fit().predict_proba(self.values)[:, 1]

    def aic(self) -> float:
        """Akaike's criterion. Lower is better."""
        deviance = 2 * log_loss(
            self.outcome, self.risk(), sample_weight=self.weight, normalize=False
        )
        return deviance + 2 * len(self.belongs)

    def importance(self) -> np.ndarray:
        """Each variable's SHAP values, as evidence that does not grow with its number of levels.

        Their squares, summed over people by the information that each holds, are about a
        chi-square statistic. The evidence is minus the log of its tail probability.
        """
        import shap

        model = self.fit()
        risk = model.predict_proba(self.values)[:, 1]
        information = (self.weight * risk * (1 - risk)).astype(np.float32)
        mean = information @ self.values / information.sum()
        by_term = shap.LinearExplainer(model, mean[None]).shap_values(self.values)
        by_variable = by_term.astype(np.float32, copy=False) @ self.belongs.astype(np.float32)
        size = (information @ by_variable**2).astype(float)
        tail = stats.chi2.sf(size, self.belongs[self.is_line].sum(axis=0).clip(1))
        return np.where(tail > 1e-250, -np.log(tail + 1e-300), size / 2)

"""The Framingham general cardiovascular score (D'Agostino et al., Circulation 2008)."""

import numpy as np

from ml.people import People
from ml.settings import FRAMINGHAM_VARIABLES

AGES = (30, 74)
# ln age, ln cholesterol, ln HDL, ln untreated SBP, ln treated SBP, smoker, diabetes
COEFFICIENTS = np.array(
    [
        [3.06117, 1.12370, -0.93263, 1.93303, 1.99881, 0.65451, 0.57367],  # men
        [2.32888, 1.20904, -0.70833, 2.76157, 2.82263, 0.52873, 0.69154],  # women
    ]
)
MEAN = np.array([23.9802, 26.1931])
SURVIVAL = np.array([0.88936, 0.95012])


def framingham(people: People) -> np.ndarray:
    """Ten-year risk of a first event. NaN outside its ages or where an input is missing."""
    values = people.only(FRAMINGHAM_VARIABLES).values
    age, is_female, cholesterol, hdl, pressure, is_treated, smokes, has_diabetes = values.T
    logs = np.log([age.clip(1), cholesterol, hdl, pressure])
    terms = np.c_[
        logs[:3].T, logs[3] * (1 - is_treated), logs[3] * is_treated, smokes, has_diabetes
    ]
    sex = (is_female == 1).astype(int)
    risk = 1 - SURVIVAL[sex] ** np.exp((terms * COEFFICIENTS[sex]).sum(axis=1) - MEAN[sex])
    return np.where((age >= AGES[0]) & (age <= AGES[1]) & ~np.isnan(is_female), risk, np.nan)

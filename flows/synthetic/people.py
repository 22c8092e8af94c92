"""One synthetic survey year in plain values, with distributions near the paper's Table 1."""

import numpy as np
import polars as pl
from scipy.special import expit

from flows.surveys import DEFAULT, surveys
from flows.synthetic import truth

POPULATION = 49_631_475
STRATA = 27
Columns = dict[str, np.ndarray]


class Dice:
    def __init__(self, rng: np.random.Generator, size: int) -> None:
        self.rng, self.size = rng, size

    def normal(self, spread: float | np.ndarray = 1.0) -> np.ndarray:
        return self.rng.normal(size=self.size) * spread

    def chance(self, probability: float | np.ndarray) -> np.ndarray:
        return self.rng.random(self.size) < probability

    def pick(self, *shares: float) -> np.ndarray:
        return self.rng.choice(len(shares), self.size, p=np.divide(shares, sum(shares)))


def published_size(year: int) -> dict[str, int]:
    """KDCA's counts. A later year borrows the last known ones."""
    row = [
        row for row in surveys()[DEFAULT].seed("survey_years") if int(row["survey_year"]) <= year
    ][-1]
    return {key: int(row[key] or 192) for key in ("people", "adults", "blank_weights", "psus")}


def design(year: int, scale: float, dice: Dice) -> Columns:
    """PSUs differ in age, wealth and weight, so both clustering and weighting matter."""
    size, rng = published_size(year), dice.rng
    psus = max(12, round(size["psus"] * min(scale, 1) ** 0.5 * max(scale, 1)))
    psu = np.sort(rng.choice(psus, dice.size, p=rng.dirichlet(np.full(psus, 25))))
    rurality, wealth, lift = rng.normal(size=(3, psus))[:, psu]
    is_adult = rng.permutation(dice.size) < round(dice.size * size["adults"] / size["people"])
    mean_share = expit(0.05 + 0.25 * rurality + 0.015 * (min(year, 2024) - 2013))
    adult_age = np.minimum(
        19 + np.floor(65 * rng.beta(2.7 * mean_share, 2.7 * (1 - mean_share))), 80
    )
    age = np.where(is_adult, adult_age, rng.integers(1, 19, dice.size))
    is_female = dice.chance(np.where(is_adult, 0.56, 0.48))
    weight = np.exp(
        0.3 * lift
        - 0.12 * rurality
        + dice.normal(0.25)
        - 0.011 * np.abs(age - 25)
        - 0.2 * is_female
    )
    weight[rng.permutation(dice.size) < round(size["blank_weights"] * scale)] = np.nan
    return {
        "psu": psu,
        "stratum": psu * min(STRATA, psus // 3) // psus,
        "weight": (weight * POPULATION / np.nansum(weight)).round(6),
        "age": age,
        "is_female": is_female,
        "wealth": wealth,
    }


def habits(p: Columns, dice: Dice) -> Columns:
    age, female = p["age"], p["is_female"]
    old = np.maximum(age - 50, 0) / 10
    thirst = dice.normal() + 0.35 - 0.75 * female - 0.15 * (age - 46) / 10 - 0.1 * old
    frequency = 1 + np.digitize(thirst, [-0.9, -0.3, 0.0, 0.75, 1.55])
    amount = 1 + np.digitize(
        0.8 * thirst - 0.2 * old - 0.3 * female + dice.normal(0.75), [-0.3, 0.3, 0.8, 1.4]
    )
    smoking = np.where(
        dice.chance(np.where(female, 0.11, 0.76)), 1 + dice.chance(expit((age - 52) / 20)), 0
    )
    return {
        "is_ever_married": dice.chance(0.985 * expit((age - 30) / 3.2)),
        "education": 1
        + np.digitize(
            (58 - age) / 13 + 0.3 * p["wealth"] - 0.6 * female + dice.normal(), [-0.8, -0.2, 1.4]
        ),
        "monthly_income": np.exp(5.85 - 0.33 * old + 0.25 * p["wealth"] + dice.normal(0.65))
        .clip(17, 1500)
        .round(1),
        "drinking_frequency": frequency,
        "drinks_per_occasion": np.where(frequency > 1, amount, 0),
        "smoking": smoking,  # never, current, former
        "cigarettes_per_day": (smoking == 1) * (14 + dice.normal(7)).clip(1, 60).round(),
        "strength_training": 1 + dice.pick(74, 6, 6, 6, 2, 6),
        "stress": np.digitize(dice.normal() - 0.15 * old + 0.1 * female, [-1.05, 0.58, 1.66]),
        "weight_change": np.digitize(dice.normal() - 0.01 * (age - 46), [-1.1, 0.75]) - 1,
    }


def body(p: Columns, dice: Dice) -> Columns:
    age, female = p["age"], p["is_female"]
    grown = np.minimum(age / 16, 1) ** 0.8
    height = (
        73
        + grown * (98 - 13 * female - 0.2 * (np.maximum(age, 19) - 46))
        + dice.normal(5.5) * np.sqrt(grown)
    ).round(1)
    bmi = np.exp(
        np.log(15.5 + grown * (8.9 - 1.1 * female - 0.0018 * (age - 57) ** 2)) + dice.normal(0.135)
    )
    body_weight = (bmi * (height / 100) ** 2).round(1)
    bmi = body_weight / (height / 100) ** 2
    hemoglobin = (
        15.4 - 2.3 * female - 0.025 * np.maximum(age - 50, 0) * ~female + dice.normal(1.1)
    ).round(1)
    liver = dice.normal()
    carrier = dice.chance(0.035)
    return {
        "height": height,
        "body_weight": body_weight,
        "bmi": bmi.round(6),
        "waist": (-11 + 2.4 * bmi + 0.19 * height + 0.12 * age - 2 * female + dice.normal(3.2))
        .clip(35)
        .round(1),
        "hemoglobin": hemoglobin,
        "hematocrit": (5 + 2.63 * hemoglobin + dice.normal(1.1)).round(1),
        "red_cells": (1.35 + 0.232 * hemoglobin - 0.004 * (age - 46) + dice.normal(0.25)).round(2),
        "has_anemia": hemoglobin < np.where(female, 12, 13),
        "white_cells": np.exp(1.79 + dice.normal(0.27)).round(2),
        "ast": np.exp(
            3.08 + 0.004 * (age - 46) - 0.13 * female + 0.27 * liver + dice.normal(0.2)
        ).round(),
        "alt": np.exp(3.1 + 0.045 * (bmi - 24) - 0.35 * female + 0.42 * liver + dice.normal(0.25))
        .round()
        .clip(2),
        "has_hepatitis_b": carrier,
        "hbsag": np.where(
            carrier, dice.rng.uniform(50, 8000, dice.size), dice.rng.uniform(0.2, 0.9, dice.size)
        ).round(2),
        "has_urine_nitrite": dice.chance(0.025),
        "urine_ketone": dice.pick(93, 3, 2.5, 1, 0.5),
        "urine_bilirubin": dice.pick(97, 0, 2.5, 0.5),
        "has_irregular_pulse": dice.chance(expit(-4.6 + 0.04 * (age - 46))),
    }


def conditions(p: Columns, dice: Dice) -> Columns:
    years, fat = p["age"] - 46, p["bmi"] - 24
    hypertension = dice.chance(expit(-1.25 + 0.072 * years + 0.17 * fat - 0.45 * p["is_female"]))
    diabetes = dice.chance(
        expit(-2.75 + 0.07 * years - 0.0008 * years**2 + 0.12 * fat + 0.4 * hypertension)
    )
    cholesterol = dice.chance(
        expit(-1.85 + 0.05 * years - 0.0009 * years**2 + 0.08 * fat + 0.5 * diabetes)
    )
    return {
        "has_hypertension": hypertension,
        "has_diabetes": diabetes,
        "has_high_cholesterol": cholesterol,
        "triglycerides": np.exp(4.72 + dice.normal(0.58)).round().clip(15),
        "urine_glucose": dice.chance(np.where(diabetes, 0.27, 0.008))
        * (1 + dice.pick(3, 2, 2, 2, 1)),
        "urine_protein": np.digitize(dice.normal() + 0.4 * diabetes, [1.3, 2.15, 2.6, 3.0, 3.7]),
        "is_high_school_graduate": p["education"] >= 3,
    }


def consequences(p: Columns, dice: Dice) -> Columns:
    """What follows from the disease: treatment, poor health, and the answers about them."""
    case, years = p["is_case"], p["age"] - 46
    pressure_pills = p["has_hypertension"] & dice.chance(expit(0.06 * years - 0.5 + 1.5 * case))
    lipid_pills = p["has_high_cholesterol"] & dice.chance(expit(0.05 * years - 0.9 + 2 * case))
    treated = p["has_diabetes"] & dice.chance(0.7)
    high = p["has_hypertension"] & ~pressure_pills
    pressure = 113 + 0.25 * years + 12 * pressure_pills + dice.normal(11)
    cholesterol = 186 - 12 * case - 15 * lipid_pills + dice.normal(28)
    glucose = 95 + 0.2 * years + dice.normal(9)
    glucose = np.where(
        p["has_diabetes"],
        np.where(treated, 100, 126) + np.abs(dice.normal(45)),
        glucose.clip(60, 125),
    )
    return {
        "is_on_pressure_medicine": pressure_pills,
        "is_on_lipid_medicine": lipid_pills,
        "is_treated_for_diabetes": treated,
        "systolic_pressure": np.where(
            high,
            140 + np.abs(dice.normal(12)),
            pressure.clip(75, np.where(pressure_pills, 190, 139)),
        ).round(),
        "diastolic_pressure": (74 + 12 * high + 0.35 * (pressure - 115) + dice.normal(7)).round(),
        "total_cholesterol": np.where(
            p["has_high_cholesterol"] & ~lipid_pills,
            240 + np.abs(dice.normal(25)),
            cholesterol.clip(80, 239),
        ).round(),
        "hdl_cholesterol": np.exp(
            3.83 + 0.14 * p["is_female"] - 0.06 * case + dice.normal(0.22)
        ).round(1),
        "glucose": glucose.round(),
        "hba1c": (2.9 + 0.028 * glucose + dice.normal(0.3)).round(1),
        "creatinine": np.exp(-0.06 - 0.29 * p["is_female"] + 0.07 * case + dice.normal(0.16)).round(
            2
        ),
        "poor_self_rated_health": 1
        + np.digitize(dice.normal() + 0.01 * years + 0.7 * case, [-1.7, -0.45, 0.95, 1.9]),
        "has_limited_activity": dice.chance(expit(-2.9 + 0.045 * years + 1.1 * case)),
        "is_employed": dice.chance(
            expit(1.5 - 0.002 * years**2 - 0.9 * p["is_female"] - 0.5 * case)
        ),
    }


def draw_people(year: int, scale: float, rng: np.random.Generator) -> pl.DataFrame:
    dice = Dice(rng, max(40, round(published_size(year)["people"] * scale)))
    people = design(year, scale, dice)
    for part in (habits, body, conditions):
        people |= part(people, dice)
    people["true_probability"] = truth.probability(pl.DataFrame(people))
    people["is_case"] = dice.chance(people["true_probability"]) & (people["age"] >= 19)
    people |= consequences(people, dice)
    ids = [f"S{psu:04d}{row:06d}" for row, psu in enumerate(people["psu"])]
    return pl.DataFrame(people).with_columns(source_id=pl.Series(ids))

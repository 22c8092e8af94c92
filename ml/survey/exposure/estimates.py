"""From the fitted regressions to odds ratios, tests and the curve."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ml import weighted
from ml.people import People
from ml.records import Row
from ml.survey import design
from ml.survey.exposure.models import Analysis, Model
from ml.survey.odds import NO_MODEL, SEPARATED, note_on
from ml.survey.regression import Fit, pooled, wald_test
from ml.survey.terms import FEWEST_OF_EACH, scarcer_class

FEWEST_PER_TERM = 2
OVERFITTED = f"no interval: under {FEWEST_PER_TERM} cases or non-cases for each term"
CURVE_POINTS, CURVE_SPAN = 50, np.array([0.01, 0.99])
ODDS_RATIOS = {"adjustment": int, "level": float, "subgroup": str, "subgroup_level": float}
ODDS_RATIOS |= {"people": int, "cases": int, "note": str}
ODDS_RATIOS |= dict.fromkeys(("reference", "per_units", "odds_ratio", "std_error"), float)
ODDS_RATIOS |= dict.fromkeys(("ci_low", "ci_high", "p_value", "degrees_of_freedom"), float)
TESTS = {"adjustment": int, "test": str, "subgroup": str, "terms": int, "note": str}
TESTS |= dict.fromkeys(("f_statistic", "degrees_of_freedom", "p_value"), float)
TEST_OF = {"levels": "groups", "trend": "trend", "spline": "curve", "interaction": "interaction"}


def as_odds(found: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    with np.errstate(over="ignore"):
        odds = {"odds_ratio": "estimate", "ci_low": "low", "ci_high": "high"}
        return {name: np.exp(found[key]) for name, key in odds.items()}


@dataclass(frozen=True)
class Fitted:
    analysis: Analysis
    model: Model
    fits: list[Fit]

    @cached_property
    def people(self) -> People:
        return self.analysis.people.take(self.analysis.rows(self.model))

    @cached_property
    def groups(self) -> np.ndarray:
        return self.analysis.groups[self.analysis.rows(self.model)]

    @cached_property
    def degrees(self) -> int:
        return design.degrees(self.people, self.analysis.strata)

    def note(self, terms: range, cells: list[np.ndarray] | None = None) -> str | None:
        """Why the terms, which compare these cells of people, have no interval or test."""
        if not self.fits:
            return NO_MODEL
        cells = cells or [np.ones(len(self.people), bool)]
        is_sparse = min(scarcer_class(self.people, rows) for rows in cells) < FEWEST_OF_EACH
        notes = [note_on(self.fits, term, is_sparse, self.degrees) for term in terms]
        cases = scarcer_class(self.people, np.ones(len(self.people), bool))
        notes.append(
            OVERFITTED if cases < FEWEST_PER_TERM * self.analysis.size(self.model) else None
        )
        return SEPARATED if SEPARATED in notes else next(filter(None, notes), None)

    def at(self, levels: list[float]) -> list[np.ndarray]:
        return [self.groups == level for level in levels]

    def cells(self) -> list[np.ndarray]:
        """Those that the model as a whole compares."""
        analysis, subgroup = self.analysis, self.model.subgroup
        has_levels = self.model.form == "levels" or analysis.question.kind in (
            "binary",
            "categorical",
        )
        cells = self.at(analysis.coding.levels) if has_levels else [np.ones(len(self.people), bool)]
        if subgroup is None or self.model.form != "interaction":
            return cells
        values = self.people.column(subgroup)
        return [cell & (values == level) for cell in cells for level in np.unique(values)]

    def odds_ratio(self, term: int, units: float, cells: list[np.ndarray]) -> Row:
        note = self.note(range(term, term + 1), cells)
        if note in (NO_MODEL, SEPARATED):
            return {"note": note}
        contrast = units * np.eye(len(self.fits[0].estimate))[[term]]
        found = pooled([fit.combined(contrast) for fit in self.fits], max(self.degrees, 1))
        found |= as_odds(found)
        shown = ["odds_ratio", "std_error"]
        shown += [] if note else ["ci_low", "ci_high", "p_value", "degrees_of_freedom"]
        return {key: found[key].item() for key in shown} | {"note": note}

    def odds_ratios(self) -> Iterator[Row]:
        analysis, model, outcome = self.analysis, self.model, self.people.outcome
        about = {k: getattr(model, k) for k in ("adjustment", "subgroup", "subgroup_level")}
        if model.form == "unit":
            per = analysis.question.per
            counts = {"people": len(outcome), "cases": int(outcome.sum()), "per_units": per}
            yield about | counts | self.odds_ratio(0, per / analysis.scale, self.cells())
        for level in analysis.coding.levels if model.form == "levels" else ():
            reference, members = analysis.coding.reference, self.groups == level
            found: Row = {"odds_ratio": 1.0}
            if level != reference:
                found = self.odds_ratio(
                    analysis.compared.index(level), 1, self.at([level, reference])
                )
            counts = {"people": int(members.sum()), "cases": int(outcome[members].sum())}
            yield about | {"level": level, "reference": reference} | counts | found

    def tests(self) -> Iterator[Row]:
        model, count = self.model, self.analysis.own_terms(self.model)[1]
        is_ordinal_trend = model.form == "unit" and self.analysis.question.kind == "ordinal"
        tested = {TEST_OF.get(model.form, "trend"): range(count)}
        if model.form == "spline":
            tested["non_linearity"] = range(1, count)
        if model.subgroup_level is not None or (model.form == "unit" and not is_ordinal_trend):
            return
        for name, terms in tested.items():
            note = self.note(terms, self.cells())
            note = note or (
                "no test: more terms than degrees of freedom" if len(terms) > self.degrees else None
            )
            row: Row = {"adjustment": model.adjustment, "test": name, "subgroup": model.subgroup}
            if note:
                yield row | {"note": "no test: " + note.partition(": ")[2]}
            else:
                yield row | wald_test([fit.of(terms) for fit in self.fits], self.degrees)

    def curve(self) -> pl.DataFrame:
        """Odds ratios against the median, over all but the outermost 1% at each end."""
        coding, people = self.analysis.coding, self.people
        if (
            self.model.form != "spline"
            or not coding.knots
            or self.note(range(len(coding.knots) - 1))
        ):
            return pl.DataFrame()
        low, high = weighted.quantiles(self.analysis.exposure, people.weight, CURVE_SPAN)
        values = np.unique([*np.linspace(low, high, CURVE_POINTS), coding.median])
        contrasts = self.analysis.spline(values)
        found = pooled([fit.combined(contrasts) for fit in self.fits], self.degrees)
        return pl.DataFrame({"value": values, "std_error": found["std_error"], **as_odds(found)})

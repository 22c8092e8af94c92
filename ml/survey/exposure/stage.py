"""An exposure's tables. Every model is fitted to the same people."""

from dataclasses import asdict, replace

import numpy as np
import polars as pl

from ml.errors import InputError
from ml.parallel import Runner, random_stream, serial
from ml.people import People
from ml.records import record
from ml.survey import design
from ml.survey.exposure import by_group
from ml.survey.exposure.estimates import ODDS_RATIOS, TESTS, Fitted
from ml.survey.exposure.models import Analysis, Model, fits_of
from ml.survey.exposure.question import Question, coding_of
from ml.survey.imputation import CHAINS, IMPUTATIONS_EACH, completed, unusable

Tables = dict[str, pl.DataFrame]
GROUP = ""  # the exposure's group, under a name that no variable has


def chain(shared: tuple[Analysis, int], number: int) -> np.ndarray:
    """The draws for each gap. The groups help to predict them, so that a bend is kept."""
    analysis, seed = shared
    people, kinds = analysis.people, analysis.question.kinds
    by_level = [name for name in people.variables if kinds[name] in ("ordinal", "categorical")]
    wider = replace(
        people,
        variables=(*people.variables, GROUP),
        values=np.c_[people.values, analysis.groups],
        categorical=(*by_level, GROUP),
    )
    copies = completed(wider, IMPUTATIONS_EACH, random_stream(seed, "exposure", number))
    return np.array([values[np.isnan(wider.values)] for values in copies])


def imputed(analysis: Analysis, seed: int, run: Runner) -> Analysis:
    for name, reason in unusable(analysis.people).items():
        raise InputError(
            f"{name} cannot be imputed, as it is {reason.removeprefix('left out: ')}. Take it out "
            "of `exposure`, or add `missing: complete_cases`."
        )
    draws = run("imputations", chain, (analysis, seed), range(CHAINS))
    return replace(analysis, imputations=np.concatenate(draws))


def imputed_values(analysis: Analysis) -> pl.DataFrame:
    if analysis.imputations is None:
        return pl.DataFrame()
    people, count = analysis.people, len(analysis.imputations)
    rows, columns = np.nonzero(np.isnan(people.values))
    found = {
        "imputation": np.repeat(np.arange(1, count + 1), len(rows)),
        "participant_id": pl.Series(people.ids[rows], dtype=pl.String).gather(
            np.tile(range(len(rows)), count)
        ),
        "variable": pl.Series(people.variables).gather(np.tile(columns, count)),
        "value": analysis.imputations.ravel(),
    }
    return pl.DataFrame(found).filter(pl.col("variable").is_in(analysis.question.covariates))


def estimates(analysis: Analysis, label: str, run: Runner) -> tuple[pl.DataFrame, ...]:
    """The odds ratios, the tests and the curve."""
    models = list(analysis.models())
    fits = run(label, fits_of, analysis, models)
    fitted = [Fitted(analysis, *pair) for pair in zip(models, fits, strict=True)]
    return (
        pl.DataFrame([row for one in fitted for row in one.odds_ratios()], ODDS_RATIOS),
        pl.DataFrame([row for one in fitted for row in one.tests()], TESTS),
        pl.concat([one.curve() for one in fitted], how="diagonal"),
    )


def groups_table(analysis: Analysis) -> pl.DataFrame:
    coding, values = analysis.coding, analysis.exposure
    members = [analysis.groups == level for level in coding.levels]
    return pl.DataFrame(
        {
            "level": coding.levels,
            "label": pl.Series(coding.labels or [None] * len(members), dtype=pl.String),
            "lowest": [values[rows].min() for rows in members],
            "median": coding.medians,
            "highest": [values[rows].max() for rows in members],
            "people": [int(rows.sum()) for rows in members],
            "cases": [int(analysis.people.outcome[rows].sum()) for rows in members],
        }
    )


def associations(
    eligible: People,
    strata: np.ndarray,
    question: Question,
    impute: bool = True,
    seed: int = 0,
    run: Runner = serial,
) -> Tables:
    """Among those whose exposure is known. Table 1 has all the variables in `question.kinds`."""
    exposed = eligible.take(~np.isnan(eligible.only(question.defining).values).any(axis=1))
    complete = exposed.take(~np.isnan(exposed.only(question.covariates).values).any(axis=1))
    people = exposed if impute else complete
    if len(set(people.outcome)) < 2:
        needed = (
            question.variable if impute or not len(exposed) else "the exposure and every covariate"
        )
        raise InputError(
            f"Of the {len(eligible):,} eligible people, {len(people):,} have a value for {needed}, "
            "and they do not include both cases and non-cases. `cohort.missingness` says why, "
            "after `knhanes build`."
        )
    modelled = list(dict.fromkeys([*question.defining, *question.covariates, *question.subgroups]))
    analysis = Analysis(people.only(modelled), strata, question, coding_of(people, question))
    is_imputed = len(complete) < len(people)
    main = imputed(analysis, seed, run) if is_imputed else analysis
    odds, tests, curve = without = estimates(main, "regressions", run)
    if is_imputed:
        fewer = replace(analysis, people=complete.only(modelled))
        can_fit = len(np.unique(fewer.exposure)) >= max(len(analysis.coding.knots or ()), 2)
        without = estimates(fewer, "complete cases", run) if can_fit else (pl.DataFrame(),) * 3
    steps = record(
        "associations",
        variable=question.variable,
        with_exposure=exposed.head_counts,
        complete=complete.head_counts,
        analysed=people.head_counts,
        imputations=CHAINS * IMPUTATIONS_EACH * is_imputed,
        degrees=design.degrees(people, strata),
        terms=max(analysis.size(Model(analysis.main_form, k)) for k in range(len(question.adjust))),
        constant=[name for name in question.covariates if len(analysis.levels_of(name)) < 2],
        **asdict(analysis.coding),
    )
    return {
        "associations": odds,
        "association_tests": tests,
        "complete_case_associations": without[0],
        "complete_case_tests": without[1],
        "exposure_curve": curve,
        "exposure_groups": groups_table(analysis),
        "exposure_characteristics": by_group.characteristics(
            people, strata, question.kinds, question.variable, analysis.groups
        ),
        "imputations": imputed_values(main),
        "steps": steps,
    }

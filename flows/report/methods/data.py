"""Methods: who was studied, how they were divided, and whether they were enough."""

from pathlib import Path

from flows.report.content import TOP_CODED_AGE, Content
from flows.report.findings import overlap
from flows.report.words import sentences, when
from flows.text import counted, listed


def source(content: Content) -> str:
    run, people = content.run, content.flow["pooled"]["people"]
    if not content.is_survey:
        return f"We analysed the table {content.source}, which has {people:,} rows."
    factors = content.results("years")["pooling_factor"].drop_nulls()
    survey, sides = content.survey, content.fact("inputs", "side_files") or []
    sides = list(dict.fromkeys(survey.component_in_name(Path(name).name) or name for name in sides))
    is_pooled = len(factors) > 1
    shares = listed((f"{factor:.4g}" for factor in factors.unique().sort()), "or")
    return sentences(
        f"We {'pooled' if is_pooled else 'analysed'} "
        f"{when(run['is_synthetic'], 'synthetic data that imitate ')}the {survey.title} "
        f"({survey.acronym}) of {run['years']}, with {people:,} people.",
        f"{survey.acronym} is a cross-sectional survey of {survey.population}, with a "
        "stratified, multistage cluster sample.",
        content.shortfall,
        when(
            sides,
            f"Columns of {listed(sides)} were joined by each person's ID.",
        ),
        when(
            is_pooled,
            f"Each {'cycle' if survey.releases else 'year'}'s weights were multiplied by its share "
            f"of the fieldwork ({shares}).",
        ),
    )


def design(content: Content) -> str:
    columns, cohort = content.design_columns, content.steps["cohort"]
    roles = {
        "weight": "the weights",
        "stratum": f"the {cohort['strata']:,} strata",
        "psu": f"the {cohort['psus']:,} primary sampling units (PSUs)",
    }
    given = [f"{role} from {listed(columns[k], 'or')}" for k, role in roles.items() if columns[k]]
    has_repeats = not content.has_psus and cohort["psus"] < content.run["eligible"]
    return sentences(
        f"We took {listed(given)}." if given else "No sampling design was used.",
        when(
            reason := content.fact("inputs", "weight_reason"),
            f"That weight was chosen because {reason}.",
        ),
        when(
            has_repeats,
            f"The eligible rows came from {cohort['psus']:,} people. One person's rows were kept "
            "together and treated as a cluster, and counts of people are counts of rows.",
        ),
    )


def eligibility(content: Content) -> str:
    population, run = content.settings["population"], content.run
    required = population.get("require", {})
    youngest, oldest = population["min_age"], population["max_age"]
    rules = [
        when(population["sex"] != "all", f"were {population['sex']}"),
        "" if youngest is None else f"were at least {youngest:g} years old",
        "" if oldest is None else f"were at most {oldest:g} years old",
        when(content.has_weights, "had a weight"),
        when(required, "were known to meet the study's requirements"),
        "had a known outcome",
    ]
    conditions = listed(
        f"“{label}” ({' '.join(formula.split())})" for label, formula in required.items()
    )
    return sentences(
        f"People were eligible if they {listed(filter(None, rules))}. That gave "
        f"{run['eligible']:,} {content.who}, of whom {run['cases']:,} were cases.",
        when(
            required,
            f"The requirements were {conditions}."
            if len(required) > 1
            else f"The requirement was {conditions}.",
        ),
        when(
            not content.has_models, "We used every eligible person, and calculated no sample size."
        ),
        when(
            content.is_age_top_coded, f"Ages over {TOP_CODED_AGE} are recorded as {TOP_CODED_AGE}."
        ),
    )


def participants(content: Content) -> str:
    return sentences(
        source(content),
        content.case_definition,
        overlap(content),
        eligibility(content),
        design(content),
    )


def split(content: Content) -> str:
    cohort, flow = content.steps["cohort"], content.flow
    chance = f"went to the test set at random, with probability {cohort['test_share']:g}"
    how = {
        "psu": f"{'Whole PSUs' if content.has_psus else 'People'} {chance}.",
        "temporal": f"The people of {content.survey.span(cohort['test_years'])} formed the test "
        "set.",
        "rows": f"Rows {chance}, and people with a row there were removed from training.",
    }
    copies = (
        "Each person was copied in proportion to their weight, giving "
        f"{flow['eligible']['rows']:,} eligible rows."
    )
    training, test = (
        f"{flow[side]['people']:,} people ({counted(flow[side]['cases'], 'case')})"
        for side in ("train", "test")
    )
    return sentences(
        when(content.is_duplicated, copies),
        how[cohort["split"]],
        f"This left {training} for training and {test} for testing. The training "
        f"{'rows' if content.is_by_row else content.units} were divided at random into "
        f"{cohort['folds']} folds.",
    )


def sample_size(content: Content) -> str:
    rows = content.results("sample_size")
    first, needed = rows.row(0, named=True), rows["needed"]
    opening = (
        "We used all eligible people, and afterwards applied the criteria of Riley et al. (2019) "
        f"to the training set, for {counted(first['parameters'], 'predictor parameter')}"
    )
    if needed.has_nulls():
        return f"{opening}. The model was no better than chance, so no sample size would meet them."
    return (
        f"{opening} and the Cox–Snell R² that the observed discrimination implies "
        f"({first['r_squared']:.3f}). They ask for {needed.to_numpy().max():,} people, and there "
        f"were {first['people']:,}. They are meant for logistic regression, and more flexible "
        "models may need more."
    )

"""The methods section, written from what each stage recorded."""

import json

from flows.report.content import Content
from flows.report.external import text as external
from flows.report.external.results import validations
from flows.report.methods import data, exposure, inference, learning
from flows.text import listed

LIBRARIES = ("scikit-learn", "imbalanced-learn", "lightgbm", "shap", "statsmodels", "svy")
OF_MODELS = {
    "Data split": data.split,
    "Sample size": data.sample_size,
    "Data preparation": learning.preparation,
    "Recommended model": learning.recommended,
    "Performance": inference.performance,
    "Importance of the predictors": inference.importance,
    "Variable selection": learning.selection,
    "Further models": learning.variants,
}


def methods(content: Content) -> dict[str, str]:
    versions = json.loads(content.run["versions"])
    product = f"knhanes-cvd {versions['knhanes-cvd']}"
    if not content.steps:
        return {"No record": f"{product} kept no record of this run's steps. Run the study again."}
    libraries = listed(
        f"{name} {versions[name]}"
        for name in (LIBRARIES if content.has_models else ("scikit-learn", "svy"))
    )
    software = (
        f"We used {product}, with the seed {content.settings['seed']}. It builds on {libraries}."
    )
    sections = {
        "Data and participants": data.participants(content),
        **{heading: write(content) for heading, write in OF_MODELS.items() if content.has_models},
        "External validation": " ".join(map(external.methods, validations(content))),
        "Descriptive statistics": inference.description(content),
        "Odds ratios": inference.odds_ratios(content),
        **exposure.sections(content),
        "Software": software,
    }
    return {heading: text for heading, text in sections.items() if text}

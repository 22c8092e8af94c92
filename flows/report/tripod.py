"""Where each item of TRIPOD+AI (Collins et al., BMJ 2024) is answered."""

from flows.report.exhibit import Table
from flows.report.exhibits import Exhibits

# Each item's topic, then the sections of the methods and the exhibits that bear on it.
ITEMS = {
    "5a, 5b": ("Source of data and dates", ["Data and participants"]),
    "6b": ("Eligibility", ["Data and participants", "participant_flow"]),
    "7": ("Data preparation", ["Data preparation"]),
    "8a": ("Outcome", ["Data and participants", "definitions"]),
    "9a": ("Choice of predictors", ["Variable selection", "selection"]),
    "9b": ("Definitions of predictors", ["definitions"]),
    "10": ("Sample size", ["Sample size", "sample_size"]),
    "11": ("Missing data", ["Data preparation", "Odds ratios", "missingness", "exclusions"]),
    "12a": ("Use and partition of the data", ["Data split"]),
    "12b": ("Handling of predictors", ["Data preparation"]),
    "12c": (
        "Model, tuning and validation",
        ["Recommended model", "Performance", "hyperparameters"],
    ),
    "12e": ("Measures of performance", ["Performance"]),
    "13": ("Class imbalance", ["Recommended model", "Further models"]),
    "14": ("Fairness", ["subgroups"]),
    "15": ("Model output and threshold", ["Recommended model", "performance"]),
    "18f": ("Code", ["Software"]),
    "20a": ("Flow of participants", ["participant_flow"]),
    "20b": ("Characteristics of participants", ["table_1"]),
    "21": ("Numbers in each analysis", ["participant_flow", "performance", "odds_ratios"]),
    "22": ("Model specification", ["coefficients", "hyperparameters"]),
    "23a": ("Performance", ["performance", "roc_curves", "calibration", "decision_curves"]),
}
NOTE = (
    "The full models are in results.models, and `knhanes score` applies them. Only the authors "
    "can answer the other items, among them the title, abstract, background and objectives (1–4), "
    "ethical approval (17), funding, conflicts of interest and registration (18), patient "
    "involvement (19), and the discussion (25–27)."
)


def tripod_map(methods: dict[str, str], exhibits: Exhibits) -> Table:
    places = {name: f"Methods: {name}" for name in methods}
    places |= {name: exhibit.label for name, exhibit in exhibits.items()}
    rows = [
        [
            f"{item}. {topic}",
            "; ".join(places[n] for n in names if n in places) or "Not in this run",
        ]
        for item, (topic, names) in ITEMS.items()
    ]
    return Table("Where each item is answered", ["Item", "Where"], rows, NOTE, 2, label="TRIPOD+AI")

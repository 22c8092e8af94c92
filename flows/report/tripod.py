"""Where each TRIPOD+AI topic is answered."""

from flows.report.style import Drawn
from flows.report.tables import Table

# Each topic's section of the methods, and the tables and figures that bear on it.
TOPICS = {
    "Source of data and dates": ("Data and participants", []),
    "Eligibility": ("Data and participants", ["participant_flow"]),
    "Outcome": ("Data and participants", ["prevalence"]),
    "Predictors and their selection": ("Variable selection", ["selection", "vif_and_boruta"]),
    "Data preparation": ("Split and preparation", []),
    "Sample size": ("Split and preparation", ["participant_flow"]),
    "Missing data": ("Split and preparation", ["missingness"]),
    "Model type, tuning and internal validation": ("Models", ["hyperparameters"]),
    "Class imbalance": ("Models", ["table_2"]),
    "Model output and thresholds": ("Models", ["table_2"]),
    "Clustering and performance measures": ("Evaluation and explanation", []),
    "Fairness and heterogeneity": ("", ["subgroups"]),
    "Flow and characteristics of participants": ("", ["participant_flow", "table_1"]),
    "Model specification": ("", ["hyperparameters"]),
    "Discrimination": ("", ["table_2", "against_baselines", "roc_curves"]),
    "Calibration and clinical utility": ("", ["probabilities", "calibration_and_decisions"]),
    "Software and code": ("Evaluation and explanation", []),
}
NOTE = (
    "The full models are in results.models, and `knhanes score` applies them. Only the authors "
    "can supply the rationale, objectives, ethical approval, funding, conflicts of interest, "
    "registration, patient involvement, interpretation and limitations."
)


def tripod_map(tables: dict[str, Table], figures: dict[str, Drawn]) -> Table:
    titles = {name: table.title for name, table in tables.items()}
    titles |= {name: figure.caption for name, figure in figures.items()}
    rows = []
    for topic, (section, exhibits) in TOPICS.items():
        places = [f"Methods: {section}"] * bool(section)
        places += [titles[name].partition(".")[0] for name in exhibits if name in titles]
        rows.append([topic, "; ".join(places) or "Not available for this run"])
    return Table("TRIPOD+AI topics and where they are answered", ["Topic", "Where"], rows, NOTE, 2)

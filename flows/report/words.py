"""Numbers, lists, models' names and abbreviations, as the report writes them."""

import re
from typing import Any

from ml.fitted import RECOMMENDED
from ml.models import entries

OTHER_MODELS = {
    "ensemble": "Ensemble",
    "recommended": "Combined",
    "framingham": "Framingham",
    "average": "Average",
}
BASELINES = ("logistic", "age_sex", "framingham")
VARIANTS = {"selected_balanced": "S+B", "selected": "S", "balanced": "B", "plain": "plain"}
CRUDE = ("estimate", "ci_low", "ci_high")
STANDARDISED = ("standardised", "standardised_low", "standardised_high")
DOMAINS = {
    "all": "Everyone",
    "year": "Year",
    "sex": "Sex",
    "age_band": "Age",
    "income": "Income",
    "ethnicity": "Ethnicity",
}
ABBREVIATIONS = {
    "AUC": "area under the receiver operating characteristic curve",
    "CI": "confidence interval",
    "G-mean": "geometric mean of sensitivity and specificity",
    "KNHANES": "Korea National Health and Nutrition Examination Survey",
    "NHANES": "US National Health and Nutrition Examination Survey",
    "LightGBM": "gradient-boosted trees",
    "MLP": "multilayer perceptron",
    "PSU": "primary sampling unit",
    "SD": "standard deviation",
    "SHAP": "Shapley additive explanations",
    "SVM": "support vector machine",
    "VIF": "variance inflation factor",
    "(S+B)": "with variable selection and class balancing",
    "(S)": "with variable selection",
    "(B)": "with class balancing",
    "(plain)": "without selection or balancing",
}
IN_SURVEYS = {
    "ALT": "alanine aminotransferase",
    "AST": "aspartate aminotransferase",
    "HbA1c": "glycated haemoglobin",
    "HDL": "high-density lipoprotein",
    "KRW": "Korean won",
    "CKD-EPI": "Chronic Kidney Disease Epidemiology Collaboration",
    "eGFR": "estimated glomerular filtration rate",
    "KDCA": "Korea Disease Control and Prevention Agency",
    "NCHS": "National Center for Health Statistics",
    "PHQ-9": "nine-item Patient Health Questionnaire",
    "TyG": "triglyceride-glucose",
}


def spelt_out(text: str, is_survey: bool) -> str:
    """The key to the abbreviations that a text uses."""
    known = ABBREVIATIONS | IN_SURVEYS if is_survey else ABBREVIATIONS
    used = [name for name in known if re.search(rf"(?<!\w){re.escape(name)}s?(?!\w)", text)]
    used.sort(key=lambda name: name.strip("()").lower())
    return "; ".join(f"{name.strip('()')}, {known[name]}" for name in used) + when(used, ".")


def when(condition: object, text: str) -> str:
    return text if condition else ""


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def mid_sentence(label: str) -> str:
    """Without its capital, unless it starts with an abbreviation."""
    return label[0].lower() + label[1:] if re.match(r"[A-Z][a-z]+\b", label) else label


def model_label(model: str) -> str:
    labels = OTHER_MODELS | {name: entry.label for name, entry in entries().items()}
    return labels.get(model, model)


def model_name(model: str, variant: str) -> str:
    is_single = model in (*BASELINES, RECOMMENDED)
    return model_label(model) + when(not is_single, f" ({VARIANTS[variant]})")


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    return (
        "–" if value is None else f"{round(value, digits) + 0:{sign},.{digits}f}".replace("-", "−")
    )


def amount(value: float) -> str:
    """A value of a variable, without an exponent or needless digits."""
    digits = 0 if abs(value) >= 1000 else 1 if abs(value) >= 10 else 2 if abs(value) >= 0.1 else 6
    text = number(value, digits)
    return text.rstrip("0").rstrip(".") if digits else text


def p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else number(value)


def p_equals(value: float | None) -> str:
    text = p_value(value)
    return f"p < {text[1:]}" if text[0] == "<" else f"p = {text}"


def with_interval(
    estimate: float | None, low: float | None, high: float | None, digits: int = 3
) -> str:
    if low is None or high is None:
        return number(estimate, digits)
    dash = " to " if low < 0 else "–"
    return f"{number(estimate, digits)} ({number(low, digits)}{dash}{number(high, digits)})"


def estimate_of(
    row: dict[str, Any], digits: int = 3, scale: float = 1, keys: tuple[str, str, str] = CRUDE
) -> str:
    estimate, low, high = (row[key] and row[key] * scale for key in keys)
    return with_interval(estimate, low, high, digits)


def with_limits(row: dict[str, Any], name: str, digits: int = 3, scale: float = 1) -> str:
    return estimate_of(row, digits, scale, (name, f"{name}_low", f"{name}_high"))

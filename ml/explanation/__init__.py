"""SHAP values against the weighted training population, and what they add up to."""

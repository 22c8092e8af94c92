"""Scoring new people with a stored model. It starts neither Prefect nor dbt."""

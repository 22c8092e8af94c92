"""Prefect: the flows, their server and their deployments."""

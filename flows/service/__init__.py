"""Prefect: the flows, their server and their deployments."""

from flows.process import take_over

take_over()  # before Prefect is imported, also in the process of a deployment's run

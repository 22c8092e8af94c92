"""Benchmarks, the simulation and the fault script. All run on synthetic data."""

"""Fitting, tuning and calibrating the classifiers and the baselines."""

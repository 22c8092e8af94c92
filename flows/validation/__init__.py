"""Applying a run's frozen models to other people, whose outcomes are known."""

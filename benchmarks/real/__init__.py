"""Benchmarks on real people. They take a folder of data, which is never part of the project."""

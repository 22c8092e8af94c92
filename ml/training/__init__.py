"""The steps of the procedure: folds, weights, tuning, calibration and combining."""

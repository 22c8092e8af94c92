"""Which predictors the models get: availability, then VIF, then Boruta."""

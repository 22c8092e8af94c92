"""Performance on people that the models have not seen, with design-based intervals."""

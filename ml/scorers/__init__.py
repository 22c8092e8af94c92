"""Fitted models as plain arrays, so that they load safely and outlive the fitting libraries.

Every scorer takes prepared values and has two methods:

- `score(values)` gives one output in [0, 1] per person.
- `along(values, starts, orders)` gives the outputs along paths, shaped (paths, steps, people).
  Path k starts at the row `starts[k]` and takes on the person's values one variable at a
  time, in the order `orders[k]`. SHAP values are means of those steps.
"""

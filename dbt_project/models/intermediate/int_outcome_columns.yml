models:
  - name: int_outcome_columns
    description: One row per year and question that the outcome needs.

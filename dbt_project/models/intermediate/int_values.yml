models:
  - name: int_values
    description: One row per person and variable, recoded or derived.

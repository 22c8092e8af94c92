models:
  - name: int_wide
    description: One row per person, with a column for each variable.

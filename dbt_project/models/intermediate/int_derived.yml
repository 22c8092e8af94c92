models:
  - name: int_derived
    description: One row per person and derived variable.

models:
  - name: int_codes
    description: One row per variable, year and code.

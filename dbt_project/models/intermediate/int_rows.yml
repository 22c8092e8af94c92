models:
  - name: int_rows
    description: One row per copy of an eligible person.

models:
  - name: stg_answers
    description: One row per person and raw column, blank or not.

models:
  - name: int_years
    description: >-
      One row per survey year: whether it is labelled, and its share of the pool.

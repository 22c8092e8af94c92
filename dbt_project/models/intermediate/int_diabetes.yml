models:
  - name: int_diabetes
    description: >-
      One row per person from 2019: diabetes by the earlier definition.

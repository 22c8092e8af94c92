models:
  - name: int_eligibility
    description: >-
      One row per person: the outcome, and the reason for exclusion if any.

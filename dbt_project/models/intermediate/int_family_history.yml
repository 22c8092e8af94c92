models:
  - name: int_family_history
    description: >-
      One row per person and disease: whether a parent or sibling had it.

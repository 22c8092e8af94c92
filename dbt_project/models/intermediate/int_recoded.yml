models:
  - name: int_recoded
    description: >-
      One row per person and directly coded variable: its value, or why it has none.

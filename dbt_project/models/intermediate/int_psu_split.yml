models:
  - name: int_psu_split
    description: >-
      One row per PSU of a pooled year: its side and fold.

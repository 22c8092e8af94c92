models:
  - name: int_sources
    description: >-
      One row per variable and year: its column, its coding, and whether the file has it.

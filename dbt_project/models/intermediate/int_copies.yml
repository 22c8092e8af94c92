models:
  - name: int_copies
    description: One row per weighted person of a pooled year.

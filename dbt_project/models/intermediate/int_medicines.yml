models:
  - name: int_medicines
    description: One row per person and medicine.

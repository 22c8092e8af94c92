models:
  - name: int_diseases
    description: >-
      One row per person and disease: 1, 0 or unknown.

models:
  - name: int_history
    description: "One row per person: what NHANES asks of only some people."
    columns:
      - name: record_id
        description: Row number that joins the build's tables.
      - name: is_pregnant
        description: Known to be pregnant at the examination.
      - name: weight_gain
        description: In kg, over the past year.
      - name: has_cholesterol_diagnosis
        description: Was told of high cholesterol.
      - name: has_hepatitis_b
        description: Positive for the surface antigen.
      - name: has_had_chest_pain
        description: Ever had pain or discomfort in the chest.
      - name: has_had_long_chest_pain
        description: Ever had severe chest pain for half an hour.

models:
  - name: int_habits
    description: "One row per person: smoking and drinking, from NHANES's questions."
    columns:
      - name: record_id
        description: Row number that joins the build's tables.
      - name: is_current_smoker
        description: Smokes every day or some days.
      - name: is_former_smoker
        description: Has smoked 100 cigarettes, and no longer smokes.
      - name: cigarettes_per_day
        description: On a day of smoking; 0 for those who do not smoke now.
      - name: drinking_frequency
        description: From 1, none in the past year, to 6, four or more times a week.
      - name: drinks_per_occasion
        description: From 0, does not drink, to 5, ten or more.

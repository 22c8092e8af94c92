models:
  - name: int_blood_pressure
    description: "One row per person: the mean of NHANES's readings."
    columns:
      - name: record_id
        description: Row number that joins the build's tables.
      - name: systolic_pressure
        description: In mmHg.
      - name: diastolic_pressure
        description: In mmHg, without readings of zero.

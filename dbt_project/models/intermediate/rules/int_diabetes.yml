models:
  - name: int_diabetes
    description: >-
      One row per person: diabetes by the definition of 2007-2018, and its treatment.
    columns:
      - name: record_id
        description: Row number that joins the build's tables.
      - name: has_diabetes
        description: >-
          Glucose of 126 mg/dL or more, a diagnosis or treatment, among those who fasted for 8
          hours.
      - name: is_on_diabetes_medicine
        description: Takes insulin or pills.
      - name: has_diabetes_diagnosis
        description: Reports a diagnosis by a doctor.

unit_tests:
  - name: glucose_or_treatment_after_eight_hours_of_fasting
    model: int_diabetes
    given:
      - input: ref('int_answers')
        format: csv
        rows: |
          record_id,fasting_hours,glucose,diabetes_diagnosed,diabetes_pills,diabetes_pills_reason
          1,8,126,0,,skipped
          2,8,125,0,,skipped
          3,12,90,1,1,
          4,7,200,1,1,
          5,12,,1,1,
          6,12,90,,,no_answer
          7,12,90,0,,no_answer
          8,12,130,,,no_answer
          9,12,90,0,,blank
    expect:
      format: csv
      rows: |
        record_id,has_diabetes
        1,1
        2,0
        3,1
        4,
        5,
        6,
        7,
        8,1
        9,0

  - name: the_untreated_skip_the_questions_on_medicine
    model: int_diabetes
    given:
      - input: ref('int_answers')
        format: csv
        rows: |
          record_id,survey_year,diabetes_diagnosed,diabetes_diagnosed_reason,diabetes_insulin,diabetes_pills_reason
          1,2020,1,,1,
          2,2020,1,,,skipped
          3,2020,1,,0,no_answer
          4,2020,1,,,absent_column
          5,2020,,no_answer,,blank
          6,2010,,skipped,,skipped
    expect:
      format: csv
      rows: |
        record_id,is_on_diabetes_medicine
        1,1
        2,0
        3,
        4,
        5,
        6,0

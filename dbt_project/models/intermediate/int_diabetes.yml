models:
  - name: int_diabetes
    description: >-
      One row per person from 2019: diabetes by the earlier definition.

unit_tests:
  - name: glucose_or_treatment_after_eight_hours_of_fasting
    model: int_diabetes
    given:
      - input: ref('int_rule_inputs')
        format: csv
        rows: |
          record_id,variable,rule,part,value,missing_reason
          1,v,diabetes,fasting,8,
          1,v,diabetes,glucose,126,
          1,v,diabetes,diagnosed,0,
          1,v,diabetes,treated,,skipped
          2,v,diabetes,fasting,8,
          2,v,diabetes,glucose,125,
          2,v,diabetes,diagnosed,0,
          2,v,diabetes,treated,,skipped
          3,v,diabetes,fasting,12,
          3,v,diabetes,glucose,90,
          3,v,diabetes,diagnosed,1,
          3,v,diabetes,treated,1,
          4,v,diabetes,fasting,7,
          4,v,diabetes,glucose,200,
          4,v,diabetes,diagnosed,1,
          4,v,diabetes,treated,1,
          5,v,diabetes,fasting,12,
          5,v,diabetes,glucose,,blank
          5,v,diabetes,diagnosed,1,
          5,v,diabetes,treated,1,
          6,v,diabetes,fasting,12,
          6,v,diabetes,glucose,90,
          6,v,diabetes,diagnosed,,no_answer
          6,v,diabetes,treated,,no_answer
          7,v,diabetes,fasting,12,
          7,v,diabetes,glucose,90,
          7,v,diabetes,diagnosed,0,
          7,v,diabetes,treated,,no_answer
          8,v,diabetes,fasting,12,
          8,v,diabetes,glucose,130,
          8,v,diabetes,diagnosed,,no_answer
          8,v,diabetes,treated,,no_answer
          9,v,diabetes,fasting,12,
          9,v,diabetes,glucose,90,
          9,v,diabetes,diagnosed,0,
          9,v,diabetes,treated,,blank
    expect:
      format: csv
      rows: |
        record_id,value
        1,1
        2,0
        3,1
        4,
        5,
        6,
        7,
        8,1
        9,0

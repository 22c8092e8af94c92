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
          record_id,variable,rule,part,value
          1,v,diabetes,fasting,8
          1,v,diabetes,glucose,126
          1,v,diabetes,treated,0
          2,v,diabetes,fasting,8
          2,v,diabetes,glucose,125
          2,v,diabetes,treated,
          3,v,diabetes,fasting,12
          3,v,diabetes,glucose,90
          3,v,diabetes,treated,1
          4,v,diabetes,fasting,7
          4,v,diabetes,glucose,200
          4,v,diabetes,treated,1
          5,v,diabetes,fasting,12
          5,v,diabetes,glucose,
          5,v,diabetes,treated,1
    expect:
      format: csv
      rows: |
        record_id,value
        1,1
        2,0
        3,1
        4,
        5,

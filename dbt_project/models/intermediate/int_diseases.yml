models:
  - name: int_diseases
    description: >-
      One row per person and disease: 1, 0 or unknown.

unit_tests:
  - name: a_case_is_diagnosed_and_current
    model: int_diseases
    given:
      - input: ref('int_rule_inputs')
        format: csv
        rows: |
          record_id,survey_year,variable,rule,part,value,missing_reason
          1,2020,v,current_disease,diagnosed,1,
          1,2020,v,current_disease,current,1,
          2,2020,v,current_disease,diagnosed,1,
          2,2020,v,current_disease,current,0,
          3,2020,v,current_disease,diagnosed,1,
          3,2020,v,current_disease,current,,no_answer
          4,2020,v,current_disease,diagnosed,0,
          4,2020,v,current_disease,current,,skipped
          5,2020,v,current_disease,diagnosed,,no_answer
          5,2020,v,current_disease,current,,no_answer
    expect:
      format: csv
      rows: |
        record_id,value
        1,1
        2,0
        3,
        4,0
        5,

  - name: a_skipped_diagnosis_is_healthy_only_until_2012
    model: int_diseases
    given:
      - input: ref('int_rule_inputs')
        format: csv
        rows: |
          record_id,survey_year,variable,rule,part,value,missing_reason
          1,2012,v,current_disease,diagnosed,,skipped
          1,2012,v,current_disease,current,,skipped
          1,2012,v,current_disease,lifetime,0,
          2,2012,v,current_disease,diagnosed,,skipped
          2,2012,v,current_disease,current,,skipped
          2,2012,v,current_disease,lifetime,,no_answer
          3,2013,v,current_disease,diagnosed,,skipped
          3,2013,v,current_disease,current,,skipped
    expect:
      format: csv
      rows: |
        record_id,value
        1,0
        2,
        3,

  - name: ever_needs_only_the_diagnosis
    model: int_diseases
    given:
      - input: ref('int_rule_inputs')
        format: csv
        rows: |
          record_id,survey_year,variable,rule,part,value,missing_reason
          1,2024,v,ever_disease,diagnosed,1,
          2,2024,v,ever_disease,diagnosed,0,
          3,2010,v,ever_disease,diagnosed,,skipped
          3,2010,v,ever_disease,lifetime,0,
    expect:
      format: csv
      rows: |
        record_id,value
        1,1
        2,0
        3,0

models:
  - name: int_eligibility
    description: >-
      One row per person: the outcome, and the reason for exclusion if any.

unit_tests:
  - name: the_first_reason_to_exclude_is_given
    model: int_eligibility
    given:
      - input: ref('int_values')
        format: csv
        rows: |
          record_id,variable,value
          1,age,19
          1,a,1
          1,b,
          2,age,18
          3,age,50
          3,a,0
          3,b,
          4,age,10
          5,age,50
          5,a,0
          5,b,0
      - input: ref('stg_variables')
        format: csv
        rows: |
          variable,is_outcome
          a,true
          b,true
          age,false
      - input: ref('stg_people')
        format: csv
        rows: |
          record_id,survey_year,weight
          1,2020,1
          2,2020,1
          3,2020,1
          4,2020,
          5,2024,1
      - input: source('raw', 'study')
        format: csv
        rows: |
          min_age
          19
      - input: ref('int_years')
        format: csv
        rows: |
          survey_year,has_outcome
          2020,true
          2024,false
    expect:
      format: csv
      rows: |
        record_id,outcome,exclusion_reason
        1,1,
        2,,under_age
        3,,unknown_outcome
        4,,no_weight
        5,,year_without_outcome

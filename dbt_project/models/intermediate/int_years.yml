models:
  - name: int_years
    description: >-
      One row per survey year: whether it is labelled, and its share of the pool.

unit_tests:
  - name: labelled_years_are_pooled_by_duration
    model: int_years
    given:
      - input: ref('int_outcome_columns')
        format: csv
        rows: |
          survey_year,is_present
          2007,true
          2008,true
          2024,true
          2024,false
          2030,true
      - input: source('raw', 'files')
        format: csv
        rows: |
          survey_year
          2007
          2008
          2024
          2030
      - input: ref('survey_years')
        format: csv
        rows: |
          survey_year,duration
          2007,0.5
          2008,1
    expect:
      format: csv
      rows: |
        survey_year,has_outcome,pooling_factor
        2007,true,0.2
        2008,true,0.4
        2024,false,
        2030,true,0.4

models:
  - name: int_sources
    description: >-
      One row per variable and year: its column, its coding, and whether the file has it.

unit_tests:
  - name: corrections_win_over_changes_and_changes_over_the_usual_column
    model: int_sources
    given:
      - input: ref('stg_variables')
        rows:
          - {variable: v, raw_column: A, coding: old, first_year: 2008}
      - input: source('raw', 'files')
        rows: [{survey_year: 2007}, {survey_year: 2008}, {survey_year: 2009}, {survey_year: 2010}]
      - input: ref('changes')
        rows:
          - {variable: v, first_year: 2009, last_year: 9999, raw_column: B, coding: new}
      - input: source('raw', 'own_sources')
        rows:
          - {variable: v, survey_year: 2010, raw_column: C, is_plain: false}
      - input: source('raw', 'columns')
        rows:
          - {survey_year: 2008, raw_column: a}
    expect:
      rows:
        - {survey_year: 2007, raw_column: null, coding: old, is_present: false}
        - {survey_year: 2008, raw_column: A, coding: old, is_present: true}
        - {survey_year: 2009, raw_column: B, coding: new, is_present: false}
        - {survey_year: 2010, raw_column: C, coding: new, is_present: false}

models:
  - name: missingness
    description: One row per variable, year and reason for having no value.
    columns:
      - name: variable
        data_type: varchar
        description: The variable's name.
      - name: survey_year
        data_type: integer
        description: The survey year. Null, or 0 in raw tables, for a prepared table.
      - name: reason
        data_type: varchar
        description: >-
          blank, no_answer, not_asked, implausible, incomplete_answers, absent_column or
          not_collected.
      - name: people
        data_type: bigint
        description: People, each counted once.
      - name: people_in_scope
        data_type: bigint
        description: Those with a weight, of the study's ages and sex.
      - name: share_in_scope
        data_type: double
        description: Their share of the year's people in scope.

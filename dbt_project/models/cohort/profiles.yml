models:
  - name: profiles
    description: >-
      One row per variable and year: its distribution among people in scope.
    columns:
      - name: variable
        data_type: varchar
        description: The variable's name.
      - name: survey_year
        data_type: integer
        description: The survey year. Null, or 0 in raw tables, for a prepared table.
      - name: answered
        data_type: bigint
        description: People in scope who have a value.
      - name: missing_share
        data_type: double
        description: Share of people in scope who have none.
      - name: mean
        data_type: double
        description: Weighted mean.
      - name: std_dev
        data_type: double
        description: Weighted standard deviation.
      - name: eligible_missing_share
        data_type: double
        description: Share of eligible people who have no value.
      - name: lacks_input
        data_type: boolean
        description: Whether the year has no column for something that it is made from.

models:
  - name: years
    description: One row per survey year found.
    columns:
      - name: survey_year
        data_type: integer
        description: The survey year. Null, or 0 in raw tables, for a prepared table.
      - name: file_name
        data_type: varchar
        description: The file that the year came from.
      - name: digest
        data_type: varchar
        description: A hash of the year's rows, whatever their format.
      - name: is_synthetic
        data_type: boolean
        description: Whether any input file is synthetic. If so, no figure describes real people.
      - name: has_outcome
        data_type: boolean
        description: Whether the year has every column of the outcome.
      - name: pooling_factor
        data_type: double
        description: What the year's weights are multiplied by.
      - name: people
        data_type: bigint
        description: People, each counted once.
      - name: in_scope
        data_type: bigint
        description: People with a weight, of the study's ages and sex.
      - name: eligible
        data_type: bigint
        description: People in the analysis.
      - name: cases
        data_type: bigint
        description: Eligible people with the outcome.
      - name: weight_column
        data_type: varchar
        description: The column that gave the weights. Null if a table has none.
      - name: stratum_column
        data_type: varchar
        description: The column that gave the strata. Null if a table has none.
      - name: psu_column
        data_type: varchar
        description: The column that gave the PSUs. Null if a table has none.

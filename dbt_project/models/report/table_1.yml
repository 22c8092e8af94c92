models:
  - name: table_1
    description: >-
      Characteristics of cases and non-cases in the newest run. One row per variable, or level
      of an ordinal or categorical one.
    columns:
      - name: run_id
        data_type: varchar
        description: The run, as in results.runs.
      - name: is_synthetic
        data_type: boolean
        description: Whether any input file is synthetic. If so, no figure describes real people.
      - name: protocol
        data_type: varchar
        description: >-
          "default"; "paper" if all the settings that inflate results are on; or "modified".
      - name: variable
        data_type: varchar
        description: The variable's name.
      - name: label
        data_type: varchar
        description: A readable name.
      - name: unit
        data_type: varchar
        description: The unit of measurement.
      - name: kind
        data_type: varchar
        description: >-
          binary, ordinal, categorical or continuous; input for a question that only feeds a
          derived variable.
      - name: level
        data_type: double
        description: The level of an ordinal or categorical variable. Null for other kinds.
      - name: level_label
        data_type: varchar
        description: What the level means.
      - name: non_case_people
        data_type: bigint
        description: Non-cases with a value, or at the level. Rows, under the paper's protocol.
      - name: non_case_estimate
        data_type: double
        description: Weighted mean or share among non-cases.
      - name: non_case_std_dev
        data_type: double
        description: Weighted standard deviation among non-cases.
      - name: case_people
        data_type: bigint
        description: Cases with a value, or at the level. Rows, under the paper's protocol.
      - name: case_estimate
        data_type: double
        description: Weighted mean or share among cases.
      - name: case_std_dev
        data_type: double
        description: Weighted standard deviation among cases.
      - name: standardised_difference
        data_type: double
        description: Difference of the variable's means, in pooled standard deviations.
      - name: test
        data_type: varchar
        description: The test behind the p-value.
      - name: p_value
        data_type: double
        description: Two-sided p-value for the whole variable.
      - name: is_kept
        data_type: boolean
        description: Whether it passed selection.
      - name: sort_order
        data_type: integer
        description: Position in listings.
      - name: missing
        data_type: bigint
        description: People without a value. Rows, under the paper's protocol.
      - name: note
        data_type: varchar
        description: Why a figure is left out.

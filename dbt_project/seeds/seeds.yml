seeds:
  - name: survey_years
    description: KDCA's published size of each survey year.
    config:
      column_types:
        survey_year: integer
        duration: double
        people: integer
        adults: integer
        blank_weights: integer
        psus: integer
    columns:
      - name: survey_year
        description: The survey year.
      - name: duration
        description: Years of fieldwork, by which weights are pooled.
      - name: people
        description: Rows in the full file.
      - name: adults
        description: People aged 19 or over.
      - name: blank_weights
        description: People without a weight.
      - name: psus
        description: Primary sampling units, where known.

  - name: variables
    description: Every variable that a study can name, and its usual column.
    config:
      column_types:
        variable: varchar
        label: varchar
        unit: varchar
        kind: varchar
        raw_column: varchar
        coding: varchar
        minimum: double
        maximum: double
        first_year: integer
        definition: varchar
    columns:
      - name: variable
        description: The variable's name.
        data_tests: [unique]
      - name: label
        description: A readable name.
      - name: unit
        description: The unit of measurement.
      - name: kind
        description: >-
          binary, ordinal or continuous; input for a question that only feeds a derived
          variable.
      - name: raw_column
        description: The column in the files.
      - name: coding
        description: The set of codes, as in codebook.codings.
      - name: minimum
        description: The lowest plausible value.
      - name: maximum
        description: The highest plausible value.
      - name: definition
        description: What the label and the levels leave unsaid.
      - name: first_year
        description: The first year that the row applies to.

  - name: codings
    description: The codes of each coding, and what they become.
    config:
      column_types:
        coding: varchar
        code: double
        value: double
        meaning: varchar
        missing_reason: varchar
        is_adult_only: boolean
    columns:
      - name: coding
        description: The set of codes, as in codebook.codings.
      - name: code
        description: The number in the file.
      - name: value
        description: The value after recoding.
      - name: meaning
        description: What the code means.
      - name: missing_reason
        description: Why there is no value.
      - name: is_adult_only
        description: Whether the same code means "not asked" in someone under 19.

  - name: changes
    description: >-
      Years in which a variable has another column or coding. No column means not collected, or
      derived.
    config:
      column_types:
        variable: varchar
        first_year: integer
        last_year: integer
        raw_column: varchar
        coding: varchar
        note: varchar
    columns:
      - name: variable
        description: The variable's name.
      - name: first_year
        description: The first year that the row applies to.
      - name: last_year
        description: The last year that the row applies to.
      - name: raw_column
        description: The column in the files.
      - name: coding
        description: The set of codes, as in codebook.codings.
      - name: note
        description: What changed.

  - name: derivations
    description: The inputs of each derived variable. The rules themselves are SQL models.
    config:
      column_types:
        variable: varchar
        rule: varchar
        part: varchar
        input_variable: varchar
        is_required: boolean
    columns:
      - name: variable
        description: The variable's name.
      - name: rule
        description: The rule that derives it.
      - name: part
        description: The part that the input plays in the rule.
      - name: input_variable
        description: The input.
      - name: is_required
        description: Whether a year without the input cannot supply the variable as an outcome.

  - name: outcomes
    description: The bundled outcomes. A case has any one of the components.
    config:
      column_types:
        outcome: varchar
        label: varchar
        variable: varchar
    columns:
      - name: outcome
        description: The outcome's name.
      - name: label
        description: A readable name.
      - name: variable
        description: A yes/no component.

  - name: definitions
    description: >-
      Columns that KDCA computes from other columns. Used to refuse a predictor that gives the
      outcome away.
    config:
      column_types:
        raw_column: varchar
        defined_from: varchar
    columns:
      - name: raw_column
        description: The column in the files.
      - name: defined_from
        description: A column that enters its definition, or that replaced it.

  - name: paper_table_2
    description: >-
      Performance as published by Oh et al., Scientific Reports (2022),
      doi:10.1038/s41598-022-06333-1.
    config:
      column_types:
        model: varchar
        variant: varchar
        threshold_rule: varchar
        threshold: double
        metric: varchar
        estimate: double
        ci_low: double
        ci_high: double
    columns:
      - name: model
        description: mlp, svm, random_forest, lightgbm, ensemble or a baseline's name.
      - name: variant
        description: selected_balanced, selected, balanced or plain.
      - name: threshold_rule
        description: g_mean (the frozen threshold), half (0.5 on the model's output) or none.
      - name: threshold
        description: The cut on the model's output.
      - name: metric
        description: The measure, such as auc, g_mean or sensitivity.
      - name: estimate
        description: The point estimate.
      - name: ci_low
        description: Lower limit of the 95% interval.
      - name: ci_high
        description: Upper limit of the 95% interval.

  - name: paper_table_3
    description: Importance as published by Oh et al. (2022).
    config:
      column_types:
        variable: varchar
        model: varchar
        variant: varchar
        mean_abs_shap: double
    columns:
      - name: variable
        description: The variable's name.
      - name: model
        description: mlp, svm, random_forest, lightgbm, ensemble or a baseline's name.
      - name: variant
        description: selected_balanced, selected, balanced or plain.
      - name: mean_abs_shap
        description: Weighted mean absolute SHAP value, on the scale of the model's output.

  - name: paper_table_4
    description: Directions as published by Oh et al. (2022).
    config:
      column_types:
        variable: varchar
        model: varchar
        variant: varchar
        direction: double
    columns:
      - name: variable
        description: The variable's name.
      - name: model
        description: mlp, svm, random_forest, lightgbm, ensemble or a baseline's name.
      - name: variant
        description: selected_balanced, selected, balanced or plain.
      - name: direction
        description: Weighted correlation between the variable and its SHAP value.

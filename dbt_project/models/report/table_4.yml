models:
  - name: table_4
    description: >-
      Direction of each association in the newest run. One row per variable of the recommended
      model. The classifiers are those of the main variant, and null for a variable that it lacks.
    config:
      contract:
        enforced: false # a further classifier adds a column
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
      - name: mlp
        data_type: double
        description: Correlation between the variable and its SHAP value in the MLP.
      - name: svm
        data_type: double
        description: Correlation between the variable and its SHAP value in the SVM.
      - name: random_forest
        data_type: double
        description: Correlation between the variable and its SHAP value in the random forest.
      - name: lightgbm
        data_type: double
        description: Correlation between the variable and its SHAP value in LightGBM.
      - name: average
        data_type: double
        description: The mean of those correlations.
      - name: recommended
        data_type: double
        description: The correlation in the recommended model.
      - name: rank
        data_type: integer
        description: As in report.factors.
      - name: per_units
        data_type: double
        description: >-
          The step that the odds ratio is for: a round amount of a measurement, else 1.
      - name: odds_ratio
        data_type: double
        description: Odds ratio, adjusted for age, sex and all other variables that passed VIF.
      - name: odds_ratio_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: odds_ratio_high
        data_type: double
        description: Upper limit of its 95% interval.

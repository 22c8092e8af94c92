models:
  - name: table_3
    description: Importance in the newest run. One row per variable.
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
      - name: mlp
        data_type: double
        description: Mean absolute SHAP value in the MLP, main variant.
      - name: svm
        data_type: double
        description: Mean absolute SHAP value in the SVM, main variant.
      - name: random_forest
        data_type: double
        description: Mean absolute SHAP value in the random forest, main variant.
      - name: lightgbm
        data_type: double
        description: Mean absolute SHAP value in LightGBM, main variant.
      - name: average_selected_balanced
        data_type: double
        description: Its mean over the classifiers, variant selected_balanced.
      - name: average_selected
        data_type: double
        description: Its mean over the classifiers, variant selected.
      - name: average_balanced
        data_type: double
        description: Its mean over the classifiers, variant balanced.
      - name: average_plain
        data_type: double
        description: Its mean over the classifiers, variant plain.
      - name: rank
        data_type: integer
        description: >-
          Of the average in the main variant. For ranks with intervals, see report.factors.

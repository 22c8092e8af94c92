models:
  - name: table_2
    description: >-
      Test performance in the newest run. One row per model, variant and threshold rule.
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
      - name: model
        data_type: varchar
        description: mlp, svm, random_forest, lightgbm, ensemble or a baseline's name.
      - name: variant
        data_type: varchar
        description: selected_balanced, selected, balanced or plain.
      - name: threshold_rule
        data_type: varchar
        description: g_mean (the frozen threshold), half (0.5 on the model's output) or none.
      - name: threshold
        data_type: double
        description: The cut on the model's output.
      - name: threshold_probability
        data_type: double
        description: The cut, as a calibrated probability.
      - name: auc
        data_type: double
        description: Area under the ROC curve.
      - name: auc_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: auc_high
        data_type: double
        description: Upper limit of its 95% interval.
      - name: g_mean
        data_type: double
        description: Geometric mean of sensitivity and specificity.
      - name: g_mean_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: g_mean_high
        data_type: double
        description: Upper limit of its 95% interval.
      - name: sensitivity
        data_type: double
        description: Share of cases flagged.
      - name: sensitivity_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: sensitivity_high
        data_type: double
        description: Upper limit of its 95% interval.
      - name: specificity
        data_type: double
        description: Share of non-cases not flagged.
      - name: specificity_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: specificity_high
        data_type: double
        description: Upper limit of its 95% interval.
      - name: cv_auc
        data_type: double
        description: Mean AUC over the tuning folds. They chose the model, so it is optimistic.
      - name: is_recommended
        data_type: boolean
        description: Whether it is the run's recommended model.

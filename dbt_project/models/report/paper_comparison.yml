models:
  - name: paper_comparison
    description: One row per figure of the paper's Tables 2-4, beside the newest run's.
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
      - name: paper_table
        data_type: integer
        description: 2, 3 or 4.
      - name: model
        data_type: varchar
        description: mlp, svm, random_forest, lightgbm, ensemble or a baseline's name.
      - name: variant
        data_type: varchar
        description: selected_balanced, selected, balanced or plain.
      - name: threshold_rule
        data_type: varchar
        description: g_mean (the frozen threshold), half (0.5 on the model's output) or none.
      - name: variable
        data_type: varchar
        description: The variable's name.
      - name: metric
        data_type: varchar
        description: The measure, such as auc, g_mean or sensitivity.
      - name: paper
        data_type: double
        description: The published figure.
      - name: paper_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: paper_high
        data_type: double
        description: Upper limit of its 95% interval.
      - name: this_run
        data_type: double
        description: The newest run's figure.
      - name: this_run_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: this_run_high
        data_type: double
        description: Upper limit of its 95% interval.
      - name: difference
        data_type: double
        description: This run minus the paper.

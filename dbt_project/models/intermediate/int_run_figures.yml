models:
  - name: int_run_figures
    description: One row per run and figure that is followed from run to run.

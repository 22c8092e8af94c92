models:
  - name: stg_variables
    description: One row per variable that the study needs, bundled or its own.

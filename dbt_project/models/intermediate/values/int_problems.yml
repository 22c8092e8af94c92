models:
  - name: int_problems
    description: One row per fault that stops the build. Empty when the files are sound.
    columns:
      - name: survey_year
        description: The survey year, or 0 for a prepared table.
      - name: variable
        description: The variable's name.
      - name: problem
        description: unknown_code, implausible or missing_outcome_column.
      - name: code
        description: The number in the file, or a formula's result.
      - name: typical_value
        description: The median of the rejected numbers.
      - name: people
        description: People, each counted once.
      - name: file_name
        description: The file that has the column.
      - name: people_in_file
        description: All people of the year.
      - name: raw_column
        description: The column in the files.
      - name: label
        description: A readable name.
      - name: formula
        description: The formula that gives it, if any.
      - name: is_own
        description: Whether the study defines it.
      - name: minimum
        description: The lowest plausible value.
      - name: maximum
        description: The highest plausible value.
      - name: unit
        description: The unit of measurement.
      - name: known_codes
        description: The codes that the column may have, with their meanings.

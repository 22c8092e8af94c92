models:
  - name: stg_people
    description: One row per person, with the design qualified by year.

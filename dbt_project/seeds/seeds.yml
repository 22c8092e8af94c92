seeds:
  - name: surveys
    description: How each survey names its files and its design.
    config:
      column_types:
        survey: varchar
        acronym: varchar
        title: varchar
        population: varchar
        agency: varchar
        main_file: varchar
        survey_file: varchar
        unknown_file: varchar
        example: varchar
        address: varchar
        id_column: varchar
        year_column: varchar
        stratum_column: varchar
        psu_column: varchar
        weight_prefix: varchar
        are_psus_nested: boolean
        are_weights_by_file: boolean
        no_answer_digits: varchar
        age_cuts: varchar
        income: varchar
        ethnicity: varchar
        standard: varchar
        standard_label: varchar
        standard_population: varchar
    data_tests:
      - has_key: {arguments: {columns: [survey]}}
    columns:
      - name: survey
        description: Its key in the other seeds, and in a study file.
      - name: acronym
        description: Its short name.
      - name: title
        description: Its full name.
      - name: population
        description: Whom it samples.
      - name: agency
        description: Who publishes it.
      - name: main_file
        description: >-
          A regular expression for the start of a main file's name. Its group is the year or
          release.
      - name: survey_file
        description: >-
          The same for main and side files. It leaves out those with many rows for a person.
      - name: unknown_file
        description: The same for main files of releases that the codebook does not cover.
      - name: example
        description: What a main file is called.
      - name: address
        description: Where a file is published, if it is public.
      - name: id_column
        description: The person's ID.
      - name: year_column
        description: The year, or the release's number.
      - name: stratum_column
        description: The stratum.
      - name: psu_column
        description: The primary sampling unit.
      - name: weight_prefix
        description: What every weight's name starts with.
      - name: are_psus_nested
        description: Whether PSU numbers start afresh in each stratum.
      - name: are_weights_by_file
        description: Whether a subsample's file carries the weight that its columns need.
      - name: no_answer_digits
        description: The digits that, repeated as in 999, are its codes for no answer.
      - name: age_cuts
        description: The ages at which the reported age bands start.
      - name: income
        description: The variable whose quarters are reported as subgroups.
      - name: ethnicity
        description: The variable whose categories are reported as subgroups, if any.
      - name: standard
        description: The standard population's columns in results.prevalence.
      - name: standard_label
        description: Its short name.
      - name: standard_population
        description: Its description.

  - name: survey_years
    description: The published size of each survey year. A cycle of two goes by its first.
    config:
      column_types:
        survey: varchar
        survey_year: integer
        duration: double
        people: integer
        adults: integer
        blank_weights: integer
        psus: integer
        release: varchar
        release_number: integer
    data_tests:
      - has_key: {arguments: {columns: [survey, survey_year]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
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
      - name: release
        description: The letter that ends the year's file names, if they do not give the year.
      - name: release_number
        description: The year's code in the files, if that is not the year.

  - name: variables
    description: What every bundled variable means, in any survey.
    config:
      column_types:
        variable: varchar
        label: varchar
        unit: varchar
        kind: varchar
        minimum: double
        maximum: double
        definition: varchar
    data_tests:
      - has_key: {arguments: {columns: [variable]}}
    columns:
      - name: variable
        description: The variable's name.
      - name: label
        description: A readable name.
      - name: unit
        description: The unit of measurement.
      - name: kind
        description: >-
          binary, ordinal, categorical or continuous; input for what only feeds a rule, which is a
          measurement if it has a unit.
        data_tests:
          - accepted_values:
              arguments:
                values: [binary, ordinal, categorical, continuous, input]
      - name: minimum
        description: The lowest plausible value.
      - name: maximum
        description: The highest plausible value.
      - name: definition
        description: What the label and the levels leave unsaid.

  - name: sources
    description: Each variable's usual column in a survey.
    config:
      column_types:
        survey: varchar
        variable: varchar
        raw_column: varchar
        coding: varchar
        first_year: integer
        every_years: integer
        file: varchar
        minimum: double
        maximum: double
        formula: varchar
    data_tests:
      - has_key: {arguments: {columns: [survey, variable]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
      - name: variable
        description: The variable's name.
        data_tests:
          - relationships:
              arguments: {to: ref('variables'), field: variable}
      - name: raw_column
        description: The column in the files.
      - name: coding
        description: The set of codes, as in codebook.codings.
        data_tests:
          - relationships:
              arguments: {to: ref('codings'), field: coding}
      - name: first_year
        description: The first year that collects it.
      - name: every_years
        description: 1, or 2 if it is collected in alternate years.
      - name: file
        description: The component that has the column, where each is a file of its own.
      - name: minimum
        description: The lowest plausible value, where this survey's people go beyond the usual one.
      - name: maximum
        description: >-
          The highest plausible value, where this survey's people go beyond the usual one.
      - name: formula
        description: The formula that gives it, where the survey has no column for it.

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
    data_tests:
      - has_key: {arguments: {columns: [coding, code]}}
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
        data_tests:
          - accepted_values:
              arguments:
                values: [not_asked, no_answer, skipped]
      - name: is_adult_only
        description: Whether the same code means "not asked" in someone under 19.

  - name: changes
    description: >-
      Years in which a variable has another column or coding. No column means not collected, or
      derived.
    config:
      column_types:
        survey: varchar
        variable: varchar
        first_year: integer
        last_year: integer
        raw_column: varchar
        coding: varchar
        note: varchar
    data_tests:
      - has_key: {arguments: {columns: [survey, variable, first_year]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
      - name: variable
        description: The variable's name.
        data_tests:
          - relationships:
              arguments: {to: ref('sources'), field: variable}
      - name: first_year
        description: The first year that the row applies to.
      - name: last_year
        description: The last year that the row applies to.
      - name: raw_column
        description: The column in the files.
      - name: coding
        description: The set of codes, as in codebook.codings.
        data_tests:
          - relationships:
              arguments: {to: ref('codings'), field: coding}
      - name: note
        description: What changed.

  - name: derivations
    description: The inputs of each clinical rule. The rules are the models in intermediate/rules.
    config:
      column_types:
        survey: varchar
        variable: varchar
        input_variable: varchar
        is_required: boolean
    data_tests:
      - has_key: {arguments: {columns: [survey, variable, input_variable]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
      - name: variable
        description: The variable's name.
        data_tests:
          - relationships:
              arguments: {to: ref('variables'), field: variable}
      - name: input_variable
        description: The input.
        data_tests:
          - relationships:
              arguments: {to: ref('sources'), field: variable}
      - name: is_required
        description: Whether a year without the input cannot supply the variable as an outcome.

  - name: library
    description: >-
      Ready-made definitions. A study may give any of these names a definition of its own.
    config:
      column_types:
        variable: varchar
        years: varchar
        citation: varchar
        formula: varchar
        coding: varchar
        only_in: varchar
    data_tests:
      - has_key: {arguments: {columns: [variable]}}
    columns:
      - name: variable
        description: The variable's name.
        data_tests:
          - relationships:
              arguments: {to: ref('variables'), field: variable}
      - name: years
        description: The KNHANES years that collect all that it needs.
      - name: citation
        description: Where the definition comes from.
      - name: formula
        description: The formula that gives it, if any.
      - name: coding
        description: The levels of a formula's result.
        data_tests:
          - relationships:
              arguments: {to: ref('codings'), field: coding}
      - name: only_in
        description: The one survey that it applies to, if its cut-offs are national.

  - name: outcomes
    description: The bundled outcomes. A case has any one of the components.
    config:
      column_types:
        outcome: varchar
        label: varchar
        variable: varchar
    data_tests:
      - has_key: {arguments: {columns: [outcome, variable]}}
    columns:
      - name: outcome
        description: The outcome's name.
      - name: label
        description: A readable name.
      - name: variable
        description: A yes/no component.
        data_tests:
          - relationships:
              arguments: {to: ref('variables'), field: variable}

  - name: definitions
    description: >-
      Columns that are computed from others, or repeat or depend on them. Used to refuse a predictor
      that gives the outcome away.
    config:
      column_types:
        survey: varchar
        raw_column: varchar
        defined_from: varchar
    data_tests:
      - has_key: {arguments: {columns: [survey, raw_column, defined_from]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
      - name: raw_column
        description: The column in the files.
      - name: defined_from
        description: A column that enters its definition, or that replaced it.

  - name: components
    description: The part of the survey that a column comes from, by which the weight is chosen.
    config:
      column_types:
        survey: varchar
        priority: integer
        pattern: varchar
        component: varchar
        note: varchar
    data_tests:
      - has_key: {arguments: {columns: [survey, priority]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
      - name: priority
        description: The first pattern that fits a column counts.
      - name: pattern
        description: A regular expression for the column's whole name, in any letter case.
      - name: component
        description: >-
          The part. Empty where the weight depends on the year, so the study must name it.
        data_tests:
          - accepted_values:
              arguments:
                values:
                  [household, health, nutrition, oral, lung, body_composition,
                   interview, examination, fasting]
      - name: note
        description: Why.

  - name: weights
    description: The parts of the survey that each weight covers. The first that covers a study wins.
    config:
      column_types:
        survey: varchar
        components: varchar
        weight: varchar
        older_name: varchar
    data_tests:
      - has_key: {arguments: {columns: [survey, components]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
      - name: components
        description: The parts, as in codebook.components.
      - name: weight
        description: The weight's column.
      - name: older_name
        description: Its name in older releases of 2007-2009 (unconfirmed).

  - name: standard_population
    description: The population to which each survey's agency standardises adults' prevalence.
    config:
      column_types:
        survey: varchar
        first_age: integer
        people: integer
    data_tests:
      - has_key: {arguments: {columns: [survey, first_age]}}
    columns:
      - name: survey
        description: The survey that the row belongs to.
      - name: first_age
        description: The youngest age of the band, which ends where the next begins.
      - name: people
        description: The people in it.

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

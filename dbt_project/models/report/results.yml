sources:
  - name: results
    description: What each run found. These tables only grow.
    tables:
      - name: runs
        description: One row per complete run.
        columns:
          - &run_id
            name: run_id
            data_type: varchar
            description: The run, as in results.runs.
          - name: run_number
            data_type: integer
            description: 1 for the warehouse's first run, and so on.
          - name: study
            data_type: varchar
            description: The study's name.
          - &started_at
            name: started_at
            data_type: timestamp
            description: When the run began, in UTC.
          - name: finished_at
            data_type: timestamp
            description: When the run ended, in UTC.
          - &is_synthetic
            name: is_synthetic
            data_type: boolean
            description: >-
              Whether any input file is synthetic. If so, no figure describes real people.
          - name: protocol
            data_type: varchar
            description: >-
              "default"; "paper" if all the settings that inflate results are on; or "modified".
          - name: caveat
            data_type: varchar
            description: What the settings inflate, if anything.
          - name: outcome
            data_type: varchar
            description: The outcome's name.
          - name: outcome_label
            data_type: varchar
            description: The outcome in words.
          - name: years
            data_type: varchar
            description: The pooled years. Null for a prepared table.
          - &people
            name: people
            data_type: bigint
            description: People, each counted once.
          - &eligible
            name: eligible
            data_type: bigint
            description: People in the analysis.
          - &cases
            name: cases
            data_type: bigint
            description: Eligible people with the outcome.
          - name: main_variant
            data_type: varchar
            description: The variant that headline tables use.
          - name: recommended_model
            data_type: varchar
            description: The name of the model that `score` uses unless told otherwise.
          - name: recommended_variant
            data_type: varchar
            description: That model's variant.
          - name: previous_run_id
            data_type: varchar
            description: The last earlier run of the same outcome on the same kind of data.
          - name: notes
            data_type: varchar
            description: JSON list of what was left out, changed or worth knowing.
          - name: settings
            data_type: varchar
            description: JSON of the study, with every default filled in.
          - name: file_hashes
            data_type: varchar
            description: JSON of each year's content hash.
          - name: versions
            data_type: varchar
            description: JSON of the versions of the code and libraries.
          - name: stage_seconds
            data_type: varchar
            description: JSON of each stage's wall time. They overlap, and a cached one is absent.
          - name: weight
            data_type: varchar
            description: The weight's column. Null for a table without one.
          - name: survey
            data_type: varchar
            description: knhanes or nhanes. Null for a prepared table, and for runs of 0.2.0.

      - name: steps
        description: >-
          One row per fact that a stage recorded about what it did. The methods are written from
          them.
        columns:
          - *run_id
          - name: stage
            data_type: varchar
            description: The stage.
          - name: fact
            data_type: varchar
            description: What is recorded.
          - name: value
            data_type: varchar
            description: Its value, as JSON.

      - name: failures
        description: >-
          One row per run that failed, was cancelled or was killed. Added by the next complete
          run.
        columns:
          - name: run_id
            data_type: varchar
            description: The attempt's identifier.
          - *started_at
          - name: stage
            data_type: varchar
            description: The stage that failed or, if it was stopped, those under way.
          - name: cause
            data_type: varchar
            description: Why it stopped.

      - name: years
        description: One row per survey year of a run.
        columns:
          - *run_id
          - &survey_year
            name: survey_year
            data_type: integer
            description: The survey year. Null, or 0 in raw tables, for a prepared table.
          - name: file_name
            data_type: varchar
            description: The file that the year came from.
          - name: digest
            data_type: varchar
            description: A hash of the year's rows, whatever their format.
          - *is_synthetic
          - name: has_outcome
            data_type: boolean
            description: Whether the year has every column of the outcome.
          - name: pooling_factor
            data_type: double
            description: What the year's weights are multiplied by.
          - *people
          - name: in_scope
            data_type: bigint
            description: People with a weight, of the study's ages and sex.
          - *eligible
          - *cases
          - name: status
            data_type: varchar
            description: new, reissued or unchanged, against the previous run.
          - name: weight_column
            data_type: varchar
            description: The column that gave the weights. Null if a table has none.
          - name: stratum_column
            data_type: varchar
            description: The column that gave the strata. Null if a table has none.
          - name: psu_column
            data_type: varchar
            description: The column that gave the PSUs. Null if a table has none.

      - name: flow
        description: One row per step from the files to the split of a run.
        columns:
          - *run_id
          - name: step_number
            data_type: integer
            description: The order of the steps.
          - name: step
            data_type: varchar
            description: >-
              in_files, pooled, duplicated, in_scope, eligible, train, test or removed.
          - *people
          - name: rows
            data_type: bigint
            quote: true
            description: Rows; copies, from duplication on.
          - name: cases
            data_type: bigint
            description: Those of the people who are known to have the outcome.
          - name: left_out_as_unknown
            data_type: bigint
            description: >-
              Of those that a requirement left out, the people for whom it could not be judged.

      - name: missingness
        description: One row per variable, year and reason for having no value in a run.
        columns:
          - *run_id
          - &variable
            name: variable
            data_type: varchar
            description: The variable's name.
          - *survey_year
          - name: reason
            data_type: varchar
            description: >-
              blank, no_answer, not_asked, implausible, incomplete_answers, absent_column or
              not_collected.
          - *people
          - name: people_in_scope
            data_type: bigint
            description: Those with a weight, of the study's ages and sex.
          - name: share_in_scope
            data_type: double
            description: Their share of the year's people in scope.

      - name: variables
        description: One row per variable of a run.
        columns:
          - *run_id
          - *variable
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
          - name: is_predictor
            data_type: boolean
            description: Whether the study offers it to the models.
          - name: is_outcome
            data_type: boolean
            description: Whether it is a component of the outcome.
          - &sort_order
            name: sort_order
            data_type: integer
            description: Position in listings.
          - name: definition
            data_type: varchar
            description: What the label and the levels leave unsaid.
          - name: raw_columns
            data_type: varchar
            description: The columns that it was read from, in any year.
          - name: formula
            data_type: varchar
            description: The formula that gives it, if any.
          - name: citation
            data_type: varchar
            description: The source of a definition from the library.

      - name: levels
        description: One row per level of an ordinal or categorical variable of a run.
        columns:
          - *run_id
          - *variable
          - name: value
            data_type: double
            description: The value after recoding.
          - name: label
            data_type: varchar
            description: What the value means.

      - name: profiles
        description: One row per variable and year of a run.
        columns:
          - *run_id
          - *variable
          - *survey_year
          - name: answered
            data_type: bigint
            description: People in scope who have a value.
          - name: missing_share
            data_type: double
            description: Share of people in scope who have none.
          - name: mean
            data_type: double
            description: Weighted mean. Null for categories.
          - name: std_dev
            data_type: double
            description: Weighted standard deviation.
          - name: eligible_missing_share
            data_type: double
            description: Share of eligible people who have no value.
          - name: lacks_input
            data_type: boolean
            description: Whether the year has no column for something that it is made from.

      - name: selection
        description: One row per candidate predictor.
        columns:
          - *run_id
          - *variable
          - name: is_kept
            data_type: boolean
            description: Whether it passed selection.
          - name: dropped_by
            data_type: varchar
            description: availability, vif or boruta.
          - name: detail
            data_type: varchar
            description: >-
              Why it is unavailable, what it is collinear with, or why it is kept although
              Boruta rejected it.
          - name: vif
            data_type: double
            description: Variance inflation factor when dropped, or else among those that passed.
          - name: trials
            data_type: integer
            description: Boruta trials run.
          - name: hits
            data_type: integer
            description: Trials in which it beat every shadow.
          - name: p_value
            data_type: double
            description: One-sided binomial p-value of the hits, against one half.
          - name: is_borderline
            data_type: boolean
            description: >-
              Whether running every trial has over a 0.1% chance of changing the verdict.

      - name: tuning
        description: One row per candidate tried.
        columns:
          - *run_id
          - &model
            name: model
            data_type: varchar
            description: mlp, svm, random_forest, lightgbm, ensemble, recommended or a baseline.
          - &variant
            name: variant
            data_type: varchar
            description: selected_balanced, selected, balanced or plain.
          - name: parameters
            data_type: varchar
            description: JSON of the hyperparameters.
          - name: folds
            data_type: integer
            description: Folds scored before the candidate was dropped or finished.
          - &cv_auc
            name: cv_auc
            data_type: double
            description: Mean AUC over the tuning folds. They chose the model, so it is optimistic.
          - name: is_best
            data_type: boolean
            description: Whether it won.

      - name: models
        description: One row per fitted model and variant.
        columns:
          - *run_id
          - *model
          - *variant
          - name: parameters
            data_type: varchar
            description: >-
              JSON of the chosen hyperparameters, or of a combination's shares, and of the share of
              the survey weights that the fits used.
          - *cv_auc
          - name: is_recommended
            data_type: boolean
            description: Whether it is the run's recommended model.
          - &threshold
            name: threshold
            data_type: double
            description: The cut on the model's output.
          - name: calibration_intercept
            data_type: double
            description: The probability is expit(intercept + slope x logit(score)).
          - name: calibration_slope
            data_type: double
            description: See calibration_intercept.
          - name: base_value
            data_type: double
            description: Mean output over the training population. SHAP values add up from here.
          - name: shap_error
            data_type: double
            description: >-
              Relative error of a person's SHAP values against the full pool of paths, on held-
              out pilots.
          - *sort_order
          - name: arrays
            data_type: blob
            description: The model, in a form that loads without running stored code.

      - name: predictions
        description: One row per test person, model and variant.
        columns:
          - *run_id
          - &participant_id
            name: participant_id
            data_type: varchar
            description: The survey year and the file's ID.
          - *model
          - *variant
          - &score
            name: score
            data_type: double
            description: The model's output.
          - &probability
            name: probability
            data_type: double
            description: The calibrated probability.

      - name: metrics
        description: One row per model, variant, metric and threshold rule, on the test set.
        columns:
          - *run_id
          - *model
          - *variant
          - &metric
            name: metric
            data_type: varchar
            description: The measure, such as auc, g_mean or sensitivity.
          - &threshold_rule
            name: threshold_rule
            data_type: varchar
            description: g_mean (the frozen threshold), half (0.5 on the model's output) or none.
          - *threshold
          - &threshold_probability
            name: threshold_probability
            data_type: double
            description: The cut, as a calibrated probability.
          - &estimate
            name: estimate
            data_type: double
            description: The point estimate.
          - &ci_low
            name: ci_low
            data_type: double
            description: Lower limit of the 95% interval. Null where the PSUs are too few.
          - &ci_high
            name: ci_high
            data_type: double
            description: Upper limit of the 95% interval.
          - *people
          - *cases

      - name: subgroup_metrics
        description: One row per subgroup of the test set, model, metric and threshold rule.
        columns:
          - *run_id
          - *model
          - *variant
          - &domain
            name: domain
            data_type: varchar
            description: all, year, sex, age_band or income.
          - name: level
            data_type: varchar
            description: The group within the domain.
          - *people
          - *cases
          - *metric
          - *threshold_rule
          - *threshold
          - *estimate
          - *ci_low
          - *ci_high
          - *threshold_probability

      - name: comparisons
        description: >-
          One row per pair of models: the paired difference in test AUC.
        columns:
          - *run_id
          - *model
          - *variant
          - name: versus_model
            data_type: varchar
            description: The model that is subtracted.
          - name: versus_variant
            data_type: varchar
            description: Its variant.
          - name: people
            data_type: bigint
            description: Test people whom both can score.
          - *estimate
          - *ci_low
          - *ci_high

      - name: curves
        description: One row per point of a model's ROC, calibration or decision curve.
        columns:
          - *run_id
          - *model
          - *variant
          - name: curve
            data_type: varchar
            description: roc, calibration, net_benefit or net_benefit_of_all.
          - name: x
            data_type: double
            description: >-
              False-positive rate, mean probability of the tenth, or threshold probability.
          - name: estimate
            data_type: double
            description: Sensitivity, observed share or net benefit.
          - *ci_low
          - *ci_high

      - name: cross_validation
        description: >-
          One row per model and metric, from everyone's out-of-sample predictions. With a temporal
          split, from the training years only.
        columns:
          - *run_id
          - name: model
            data_type: varchar
            description: recommended, or a baseline.
          - *variant
          - *people
          - *cases
          - *metric
          - *threshold_rule
          - name: threshold_probability
            data_type: double
            description: The mean of the folds' cuts, as a calibrated probability.
          - *estimate
          - *ci_low
          - *ci_high

      - name: cross_validation_predictions
        description: One row per person and model, from a procedure that never saw their fold.
        columns:
          - *run_id
          - name: model
            data_type: varchar
            description: recommended, or a baseline.
          - *variant
          - *participant_id
          - name: fold
            data_type: integer
            description: The outer fold. The last is the test set, unless the split is temporal.
          - name: score
            data_type: double
            description: >-
              The percentile, from 0 to 1, of the person's output among all that their fold's model
              gives.
          - *probability
          - name: is_flagged
            data_type: boolean
            description: Whether the output reaches the threshold of their fold's model.

      - name: cross_validation_subgroups
        description: As cross_validation, for each subgroup.
        columns:
          - *run_id
          - name: model
            data_type: varchar
            description: recommended, or a baseline.
          - *variant
          - *domain
          - name: level
            data_type: varchar
            description: The group within the domain.
          - *people
          - *cases
          - *metric
          - *threshold_rule
          - name: threshold_probability
            data_type: double
            description: The mean of the folds' cuts, as a calibrated probability.
          - *estimate
          - *ci_low
          - *ci_high

      - name: cross_validation_comparisons
        description: >-
          One row per pair of models: the paired difference in cross-validated AUC.
        columns:
          - *run_id
          - name: model
            data_type: varchar
            description: recommended, or a baseline.
          - *variant
          - name: versus_model
            data_type: varchar
            description: The model that is subtracted.
          - name: versus_variant
            data_type: varchar
            description: Its variant.
          - name: people
            data_type: bigint
            description: People whom both can score.
          - *estimate
          - *ci_low
          - *ci_high

      - name: cross_validation_curves
        description: As curves, from the cross-validated predictions.
        columns:
          - *run_id
          - name: model
            data_type: varchar
            description: recommended, or a baseline.
          - *variant
          - name: curve
            data_type: varchar
            description: roc, calibration, net_benefit or net_benefit_of_all.
          - name: x
            data_type: double
            description: >-
              False-positive rate, mean probability of the tenth, or threshold probability.
          - name: estimate
            data_type: double
            description: Sensitivity, observed share or net benefit.
          - *ci_low
          - *ci_high

      - name: sample_size
        description: >-
          One row per criterion of Riley et al. (2019) for a prediction model's sample size.
        columns:
          - *run_id
          - name: criterion
            data_type: varchar
            description: >-
              shrinkage (of at most 10%), optimism (of at most 0.05) or prevalence (within 0.05).
          - name: needed
            data_type: bigint
            description: People that it asks for. Null if the AUC is no better than chance.
          - name: people
            data_type: bigint
            description: Training people.
          - name: cases
            data_type: bigint
            description: Cases among them.
          - name: parameters
            data_type: integer
            description: Of a plain logistic model on the available predictors.
          - name: r_squared
            data_type: double
            description: Cox and Snell's R², from the cross-validated AUC, or else the test set's.
          - name: is_met
            data_type: boolean
            description: Whether there are enough people.

      - name: shap_values
        description: One row per explained person, variable, model and variant.
        columns:
          - *run_id
          - *participant_id
          - *variable
          - *model
          - *variant
          - name: value
            data_type: double
            description: The person's value of the variable. Null if it was imputed.
          - name: shap_value
            data_type: double
            description: The variable's contribution to the person's score.

      - name: importance
        description: >-
          One row per variable, model and variant. The model "average" is the mean of the
          classifiers. Intervals come from refits, so only the recommended model has them.
        columns:
          - *run_id
          - *variable
          - *model
          - *variant
          - name: mean_abs_shap
            data_type: double
            description: Weighted mean absolute SHAP value, on the scale of the model's output.
          - *ci_low
          - *ci_high
          - name: share
            data_type: double
            description: Share of the model's total importance.
          - name: share_low
            data_type: double
            description: Lower limit of its 95% interval.
          - name: share_high
            data_type: double
            description: Upper limit of its 95% interval.
          - name: rank
            data_type: integer
            description: 1 is the most important.
          - name: rank_low
            data_type: integer
            description: Best rank in the 95% interval.
          - name: rank_high
            data_type: integer
            description: Worst rank in the 95% interval.
          - name: tied_with
            data_type: varchar[]
            description: The variables whose share does not clearly differ from its own, by rank.
          - name: direction
            data_type: double
            description: >-
              Weighted correlation between the variable and its SHAP value, with gaps at the mean.
              Null for categories.
          - name: direction_share
            data_type: double
            description: Share of the refits in which that correlation had the same sign.
          - name: kept_share
            data_type: double
            description: >-
              Share of the refits in which Boruta confirmed it, or selection.always kept it.
          - name: refits
            data_type: integer
            description: Refits on halves of the training PSUs. Null if there were none.

      - name: dependence
        description: Mean SHAP value of one variable, by bins of it and levels of a second.
        columns:
          - *run_id
          - *model
          - *variant
          - *variable
          - name: by_variable
            data_type: varchar
            description: The second variable.
          - name: by_level
            data_type: double
            description: Its level, or the middle of its bin.
          - name: value
            data_type: double
            description: Weighted mean of the variable in the bin.
          - *people
          - name: mean_shap
            data_type: double
            description: Weighted mean SHAP value.

      - name: factor_shapes
        description: The recommended model's mean SHAP value, by tenths or levels of each variable.
        columns:
          - *run_id
          - *model
          - *variant
          - *variable
          - name: value
            data_type: double
            description: Weighted mean of the variable in the part. Null for those who lack it.
          - *people
          - name: mean_shap
            data_type: double
            description: Weighted mean SHAP value.

      - name: coefficients
        description: >-
          The spline logistic model, as what each value adds to the calibrated log odds. The rows of
          a person's values and the intercept add up to those log odds.
        columns:
          - *run_id
          - name: variable
            data_type: varchar
            description: The variable. Null for the intercept.
          - name: value
            data_type: double
            description: A level, or a percentile of a measurement. Null for a missing value.
          - name: log_odds
            data_type: double
            description: What it adds, against the median or commonest value.

      - name: characteristics
        description: One row per variable, or level of one with levels, for cases and non-cases.
        columns:
          - *run_id
          - *variable
          - name: level
            data_type: double
            description: The level of an ordinal or categorical variable. Null for other kinds.
          - name: non_case_people
            data_type: bigint
            description: >-
              Non-cases with a value, or at the level. Rows, under the paper's protocol.
          - name: non_case_estimate
            data_type: double
            description: Weighted mean or share among non-cases.
          - name: non_case_std_dev
            data_type: double
            description: Weighted standard deviation among non-cases.
          - name: case_people
            data_type: bigint
            description: Cases with a value, or at the level. Rows, under the paper's protocol.
          - name: case_estimate
            data_type: double
            description: Weighted mean or share among cases.
          - name: case_std_dev
            data_type: double
            description: Weighted standard deviation among cases.
          - name: standardised_difference
            data_type: double
            description: >-
              Difference of the variable's means, in pooled standard deviations. For categories,
              the Mahalanobis distance between their shares.
          - name: test
            data_type: varchar
            description: The test behind the p-value.
          - name: p_value
            data_type: double
            description: Two-sided p-value for the whole variable.
          - name: missing
            data_type: bigint
            description: People without a value. Rows, under the paper's protocol.
          - name: note
            data_type: varchar
            description: Why a figure is left out.

      - name: exclusions
        description: >-
          As characteristics, for eligible people and for those who were excluded only for an
          unknown outcome.
        columns:
          - *run_id
          - *variable
          - name: level
            data_type: double
            description: The level of an ordinal or categorical variable. Null for other kinds.
          - name: included_people
            data_type: bigint
            description: Count of eligible people with a value, or at the level.
          - name: included_estimate
            data_type: double
            description: Weighted mean or share among eligible people.
          - name: included_std_dev
            data_type: double
            description: Weighted standard deviation among eligible people.
          - name: excluded_people
            data_type: bigint
            description: Count of the excluded with a value, or at the level.
          - name: excluded_estimate
            data_type: double
            description: Weighted mean or share among the excluded.
          - name: excluded_std_dev
            data_type: double
            description: Weighted standard deviation among the excluded.
          - name: standardised_difference
            data_type: double
            description: As in characteristics.

      - name: prevalence
        description: One row per domain and level, among eligible people.
        columns:
          - *run_id
          - *domain
          - name: level
            data_type: varchar
            description: The group within the domain.
          - *people
          - *cases
          - name: estimate
            data_type: double
            description: Crude prevalence.
          - name: std_error
            data_type: double
            description: Its design-based standard error.
          - *ci_low
          - *ci_high
          - name: standardised
            data_type: double
            description: Prevalence at the pooled study population's age distribution.
          - name: standardised_std_error
            data_type: double
            description: Its standard error.
          - name: standardised_low
            data_type: double
            description: Lower limit of its 95% interval.
          - name: standardised_high
            data_type: double
            description: Upper limit of its 95% interval.
          - name: note
            data_type: varchar
            description: Why a figure is left out.
          - name: kdca_2005
            data_type: double
            description: >-
              Standardised to KDCA's population of 2005, over its bands from age 19 that have
              eligible people.
          - name: kdca_2005_std_error
            data_type: double
            description: Its standard error.
          - name: kdca_2005_low
            data_type: double
            description: Lower limit of its 95% interval.
          - name: kdca_2005_high
            data_type: double
            description: Upper limit of its 95% interval.
          - name: us_2000
            data_type: double
            description: >-
              For NHANES, standardised to the US population of 2000, over its bands from age 20 that
              have eligible people.
          - name: us_2000_std_error
            data_type: double
            description: Its standard error.
          - name: us_2000_low
            data_type: double
            description: Lower limit of its 95% interval.
          - name: us_2000_high
            data_type: double
            description: Upper limit of its 95% interval.

      - name: odds_ratios
        description: >-
          One row per variable, and per level but the reference, of a survey-weighted logistic
          regression. An ordinal variable also has a row without a level, for its trend.
        columns:
          - *run_id
          - *variable
          - name: per_units
            data_type: double
            description: >-
              The step that the odds ratio is for: a round amount of a measurement, else 1.
          - name: odds_ratio
            data_type: double
            description: Odds ratio, adjusted for age, sex and all other variables that passed VIF.
          - *ci_low
          - *ci_high
          - name: std_error
            data_type: double
            description: Standard error of the log odds ratio.
          - name: p_value
            data_type: double
            description: Two-sided Wald p-value.
          - name: level
            data_type: double
            description: The level that is set against the reference. Null for a slope.
          - name: reference
            data_type: double
            description: The level that it is set against.
          - name: degrees_of_freedom
            data_type: double
            description: The design's, reduced for imputation as by Barnard and Rubin.
          - name: note
            data_type: varchar
            description: Why a figure is left out.

      - name: associations
        description: The exposure's odds ratios. One row per adjustment, level and subgroup.
        columns: &associations
          - *run_id
          - name: adjustment
            data_type: integer
            description: The set of covariates, counting from 0 in exposure.adjust.
          - name: level
            data_type: double
            description: >-
              The exposure's group, as in results.exposure_groups. Null for the odds ratio per unit,
              or of a yes/no exposure.
          - name: subgroup
            data_type: varchar
            description: The variable that the people are split by. Null for everyone.
          - name: subgroup_level
            data_type: double
            description: Its value. Null for everyone.
          - name: people
            data_type: bigint
            description: People in the model or, for a level, at that level.
          - name: cases
            data_type: bigint
            description: Those of them with the outcome.
          - name: reference
            data_type: double
            description: The level that this one is compared with. Its own odds ratio is 1.
          - name: per_units
            data_type: double
            description: The unit of an odds ratio without a level.
          - name: odds_ratio
            data_type: double
            description: The odds ratio.
          - name: std_error
            data_type: double
            description: Of its logarithm, by Taylor linearisation.
          - name: ci_low
            data_type: double
            description: Lower limit of the 95% interval.
          - name: ci_high
            data_type: double
            description: Upper limit of the 95% interval.
          - name: p_value
            data_type: double
            description: From Student's t.
          - name: degrees_of_freedom
            data_type: double
            description: The PSUs less the strata, reduced for imputation.
          - name: note
            data_type: varchar
            description: Why there is no estimate or no interval.

      - name: association_tests
        description: One row per adjustment and test of the exposure.
        columns: &association_tests
          - *run_id
          - name: adjustment
            data_type: integer
            description: The set of covariates, counting from 0 in exposure.adjust.
          - name: test
            data_type: varchar
            description: >-
              trend, groups (whether any differ), curve (whether the spline is flat), non_linearity
              or interaction.
          - name: subgroup
            data_type: varchar
            description: For an interaction, the other variable.
          - name: f_statistic
            data_type: double
            description: The Wald statistic, divided by its terms.
          - name: terms
            data_type: integer
            description: The numerator's degrees of freedom.
          - name: degrees_of_freedom
            data_type: double
            description: >-
              The denominator's: the PSUs less the strata, reduced for imputation.
          - name: p_value
            data_type: double
            description: From the F distribution.
          - name: note
            data_type: varchar
            description: Why there is no test.

      - name: complete_case_associations
        description: The same odds ratios, among people who have every covariate.
        columns: *associations

      - name: complete_case_tests
        description: The same tests, among people who have every covariate.
        columns: *association_tests

      - name: exposure_groups
        description: One row per group of the exposure.
        columns:
          - *run_id
          - name: level
            data_type: double
            description: A measurement's group, from 1, or else the exposure's value.
          - name: label
            data_type: varchar
            description: Its range or name.
          - name: lowest
            data_type: double
            description: The lowest exposure in it.
          - name: median
            data_type: double
            description: The weighted median, which is its score in the test for trend.
          - name: highest
            data_type: double
            description: The highest exposure in it.
          - name: people
            data_type: bigint
            description: People analysed.
          - name: cases
            data_type: bigint
            description: Those of them with the outcome.

      - name: exposure_curve
        description: One row per point of the restricted cubic spline, under the last adjustment.
        columns:
          - *run_id
          - name: value
            data_type: double
            description: The exposure.
          - name: odds_ratio
            data_type: double
            description: Against the weighted median.
          - name: std_error
            data_type: double
            description: Of its logarithm, by Taylor linearisation.
          - name: ci_low
            data_type: double
            description: Lower limit of the 95% interval.
          - name: ci_high
            data_type: double
            description: Upper limit of the 95% interval.

      - name: exposure_characteristics
        description: >-
          Table 1 by exposure. One row per group and variable, or level of an ordinal or categorical
          one.
        columns:
          - *run_id
          - name: variable
            data_type: varchar
            description: The variable's name, or outcome.
          - name: level
            data_type: double
            description: The level of an ordinal or categorical variable.
          - name: exposure_level
            data_type: double
            description: The exposure's group. Null for everyone.
          - name: people
            data_type: bigint
            description: >-
              People with a value or, unless it is a measurement, with a yes or this level.
          - name: estimate
            data_type: double
            description: The weighted mean or share.
          - name: std_dev
            data_type: double
            description: A measurement's weighted standard deviation.
          - name: missing
            data_type: bigint
            description: People in any group who have no value.
          - name: test
            data_type: varchar
            description: How the groups were compared.
          - name: p_value
            data_type: double
            description: Whether they differ.
          - name: note
            data_type: varchar
            description: Why there is no test.

      - name: imputations
        description: One row per imputation and missing value of the exposure's covariates.
        columns:
          - *run_id
          - name: imputation
            data_type: integer
            description: Counts from 1.
          - name: participant_id
            data_type: varchar
            description: The survey year and the file's ID.
          - name: variable
            data_type: varchar
            description: The variable's name.
          - name: value
            data_type: double
            description: The imputed value.

      - name: newcomers
        description: >-
          One row per person of a new year, or of a year without the outcome, scored by a frozen
          model.
        columns:
          - *run_id
          - *participant_id
          - *survey_year
          - &model_run_id
            name: model_run_id
            data_type: varchar
            description: The run whose frozen model gave the score.
          - *model
          - *variant
          - *score
          - *probability

      - name: temporal_validation
        description: One row per new year and metric of the previous run's recommended model.
        columns:
          - *run_id
          - *survey_year
          - *model_run_id
          - *model
          - *variant
          - *people
          - *cases
          - *metric
          - *threshold_rule
          - *threshold
          - *estimate
          - *ci_low
          - *ci_high
          - *threshold_probability

      - name: external_validations
        description: >-
          One row per external validation: by `knhanes validate`, or of the last run's model on new
          years.
        columns:
          - *run_id
          - &validation_id
            name: validation_id
            data_type: varchar
            description: Names the validation. It follows from the model and the people.
          - *model_run_id
          - *model
          - *variant
          - name: validated_at
            data_type: timestamp
            description: When it was made, in UTC.
          - name: source
            data_type: varchar
            description: The survey and its years, or the table's name.
          - name: survey
            data_type: varchar
            description: knhanes or nhanes. Null for a table.
          - name: is_synthetic
            data_type: boolean
            description: Whether the new data are synthetic.
          - name: outcome_label
            data_type: varchar
            description: The outcome in the new data.
          - *people
          - *cases
          - name: youngest
            data_type: double
            description: The lowest age.
          - name: oldest
            data_type: double
            description: The highest age.
          - name: weight_column
            data_type: varchar
            description: The column that gave the weights, if any.
          - name: stratum_column
            data_type: varchar
            description: The column that gave the strata, if any.
          - name: psu_column
            data_type: varchar
            description: The column that gave the PSUs, if any.
          - name: lacking
            data_type: varchar
            description: >-
              The model's variables that the new data lack, wholly or in some year, as a JSON list.
          - name: notes
            data_type: varchar
            description: Remarks on the new data, as a JSON list.

      - name: external_metrics
        description: One row per validation, model and metric, at the frozen threshold.
        columns:
          - *run_id
          - *validation_id
          - *model
          - *variant
          - *metric
          - *estimate
          - *ci_low
          - *ci_high
          - *threshold_rule
          - *threshold_probability
          - *people
          - *cases

      - name: external_subgroup_metrics
        description: One row per validation, subgroup and metric of the validated model.
        columns:
          - *run_id
          - *validation_id
          - *model
          - *variant
          - *domain
          - name: level
            data_type: varchar
            description: The subgroup.
          - *metric
          - *estimate
          - *ci_low
          - *ci_high
          - *threshold_rule
          - *threshold_probability
          - *people
          - *cases

      - name: external_comparisons
        description: One row per validation and pair of models, with the paired difference in AUC.
        columns:
          - *run_id
          - *validation_id
          - *model
          - *variant
          - name: versus_model
            data_type: varchar
            description: The model whose AUC is subtracted.
          - name: versus_variant
            data_type: varchar
            description: Its variant.
          - *people
          - *estimate
          - *ci_low
          - *ci_high

      - name: external_curves
        description: One row per validation, model and point of a curve.
        columns:
          - *run_id
          - *validation_id
          - *model
          - *variant
          - name: curve
            data_type: varchar
            description: roc, calibration, net_benefit or net_benefit_of_all.
          - name: x
            data_type: double
            description: >-
              The false-positive rate, the mean predicted probability or the threshold probability.
          - *estimate
          - *ci_low
          - *ci_high

      - name: external_recalibration
        description: >-
          One row per validation, way to recalibrate and metric, judged on PSUs that the line was
          not fitted to.
        columns:
          - *run_id
          - *validation_id
          - *model
          - *variant
          - name: method
            data_type: varchar
            description: none, intercept, or line for an intercept and a slope.
          - name: intercept
            data_type: double
            description: Of the line through all the new people, on the log odds of the probability.
          - name: slope
            data_type: double
            description: Of that line.
          - *metric
          - *estimate
          - *ci_low
          - *ci_high

      - name: external_shift
        description: >-
          One row per validation and variable of the model, or level of a category. The estimate is
          the new people's weighted mean.
        columns:
          - *run_id
          - *validation_id
          - *variable
          - name: level
            data_type: double
            description: The category's value, whose share is given.
          - name: training_mean
            data_type: double
            description: The weighted mean of the training people.
          - *estimate
          - *ci_low
          - *ci_high
          - name: standardised_difference
            data_type: double
            description: >-
              The new mean less the old, over the root mean square of their standard deviations.
          - name: training_missing_share
            data_type: double
            description: The weighted share of training people without a value.
          - name: missing_share
            data_type: double
            description: The same among the new people.
          - name: outside_range_share
            data_type: double
            description: The weighted share of new people beyond the training people's range.

      - name: external_predictions
        description: One row per validation and person, from the validated model.
        columns:
          - *run_id
          - *validation_id
          - *model
          - *variant
          - *participant_id
          - *score
          - *probability
          - name: outcome
            data_type: integer
            description: 1 for a case.
          - name: weight
            data_type: double
            description: The person's weight, pooled over the years.
          - name: stratum
            data_type: bigint
            description: A number for the stratum.
          - name: psu
            data_type: bigint
            description: A number for the primary sampling unit.

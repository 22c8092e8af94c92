models:
  - name: factors
    description: >-
      One row per variable of the newest run's recommended model, by importance. Intervals come
      from refits on halves of the PSUs.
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
      - name: mean_abs_shap
        data_type: double
        description: Weighted mean absolute SHAP value, on the scale of the model's output.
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
          Weighted correlation between the variable and its SHAP value, with gaps at the mean. Null
          for categories.
      - name: direction_share
        data_type: double
        description: Share of the refits in which that correlation had the same sign.
      - name: kept_share
        data_type: double
        description: Share of the refits in which Boruta confirmed it, or selection.always kept it.
      - name: refits
        data_type: integer
        description: Refits on halves of the training PSUs. Null if there were none.
      - name: finding
        data_type: varchar
        description: >-
          What goes with a higher value or a yes: more cases, fewer cases, no clear direction, no
          single direction (as in a U), unordered categories, mainly whether it is missing, or
          conflicting evidence (the odds ratio clearly points the other way).
      - name: per_units
        data_type: double
        description: >-
          The step that the odds ratio is for: a round amount of a measurement, else 1.
      - name: odds_ratio
        data_type: double
        description: >-
          The adjusted odds ratio, or for an ordinal variable its trend. Null for categories.
      - name: odds_ratio_low
        data_type: double
        description: Lower limit of its 95% interval.
      - name: odds_ratio_high
        data_type: double
        description: Upper limit of its 95% interval.

unit_tests:
  - name: a_direction_is_stated_only_if_the_evidence_supports_it
    model: factors
    given:
      - input: ref('latest_run')
        rows:
          - {run_id: r, recommended_model: m, recommended_variant: v}
      - input: source('results', 'variables')
        format: csv
        rows: |
          run_id,variable,kind
          r,rises,continuous
          r,steady,binary
          r,contradicted,continuous
          r,doubted,continuous
          r,unsteady,continuous
          r,kept_anyway,binary
          r,not_refitted,binary
          r,weak,continuous
          r,u_shaped,continuous
          r,unmeasured,continuous
          r,region,categorical
      - input: source('results', 'importance')
        format: csv
        rows: |
          run_id,model,variant,variable,direction,direction_share
          r,m,v,rises,0.8,0.8
          r,m,v,steady,-0.8,1
          r,m,v,contradicted,0.8,1
          r,m,v,doubted,0.8,1
          r,m,v,unsteady,0.8,0.75
          r,m,v,kept_anyway,0.8,1
          r,m,v,not_refitted,0.8,
          r,m,v,weak,0.3,1
          r,m,v,u_shaped,-0.6,1
          r,m,v,unmeasured,0.8,1
          r,m,v,region,,
          r,other,v,rises,-0.8,1
      - input: source('results', 'selection')
        format: csv
        rows: |
          run_id,variable,is_kept,detail
          r,steady,true,
          r,doubted,true,
          r,unsteady,true,
          r,not_refitted,true,
          r,kept_anyway,true,listed in selection.always
      - input: source('results', 'odds_ratios')
        format: csv
        rows: |
          run_id,variable,odds_ratio,ci_low,ci_high
          r,rises,1.5,1.1,2
          r,contradicted,0.7,0.5,0.9
          r,doubted,0.99,0.9,1.1
          r,unsteady,1.1,0.9,1.3
          r,weak,1.5,1.1,2
          r,u_shaped,0.7,0.5,0.9
      - input: source('results', 'factor_shapes')
        format: csv
        rows: |
          run_id,variable,value,people,mean_shap
          r,rises,1,50,-0.1
          r,rises,2,50,0.1
          r,rises,3,50,0.09
          r,rises,4,2,-0.1
          r,rises,,10,0.05
          r,u_shaped,1,50,0.09
          r,u_shaped,2,50,-0.03
          r,u_shaped,3,50,0.02
          r,unmeasured,1,20,0.12
          r,unmeasured,2,20,0.2
          r,unmeasured,,200,-0.05
    expect:
      rows:
        - {variable: rises, finding: more cases}
        - {variable: steady, finding: fewer cases}
        - {variable: contradicted, finding: conflicting evidence}
        - {variable: doubted, finding: no clear direction}
        - {variable: unsteady, finding: no clear direction}
        - {variable: kept_anyway, finding: no clear direction}
        - {variable: not_refitted, finding: no clear direction}
        - {variable: weak, finding: no clear direction}
        - {variable: u_shaped, finding: no single direction}
        - {variable: unmeasured, finding: mainly whether it is missing}
        - {variable: region, finding: unordered categories}

# The protocol of Oh et al. (2022), for reproduction. Its intervals are too narrow and several
# of its figures are inflated, and every output says so.
extends: cvd
years: 2007-2018
split:
  method: rows
selection:
  vif_drops: largest
  learner: forest
  on_balanced_rows: true
fitting:
  survey_weights: 1
  reduce_skew: false
  flag_missing: false
balancing:
  keep_codes: false
evaluation:
  calibrate: false
  threshold_from: test

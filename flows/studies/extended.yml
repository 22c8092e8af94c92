# Adds what KNHANES measures and the paper ignores. Medicine, cholesterol, self-rated health,
# limited activity and giving up smoking are often consequences of the disease. They help to
# find cases, and say nothing of its causes.
extends: cvd
years: 2016-2021 # all added variables are known from 2016; the outcome ends in 2021
ensemble: true
drop_predictors: [hbsag] # gone by 2020
add_predictors:
  - systolic_pressure
  - diastolic_pressure
  - total_cholesterol
  - hdl_cholesterol
  - triglycerides
  - glucose
  - creatinine
  - hba1c
  - is_on_pressure_medicine
  - is_on_lipid_medicine
  - is_current_smoker
  - is_former_smoker
  - poor_self_rated_health
  - has_limited_activity
  - is_employed
  - has_family_heart_disease
  - has_family_stroke

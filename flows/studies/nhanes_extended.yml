# Adds the counterparts of `extended`, then what only NHANES has. Symptoms, hospital stays, medicine
# and limitations often follow from the disease. They help to find cases, and say nothing of its
# causes. No other heart diagnosis is among them.
extends: nhanes
ensemble: true
add_predictors:
  - systolic_pressure
  - diastolic_pressure
  - total_cholesterol
  - hdl_cholesterol
  - creatinine
  - hba1c
  - is_on_pressure_medicine
  - is_on_lipid_medicine
  - is_current_smoker
  - is_former_smoker
  - poor_general_health
  - has_work_limitation
  - is_employed
  - has_early_family_heart_disease
  - race
  - pulse_rate
  - red_cell_width
  - platelets
  - uric_acid
  - albumin
  - urine_albumin
  - phq9_score
  - has_hypertension_diagnosis
  - has_cholesterol_diagnosis
  - has_kidney_diagnosis
  - has_emphysema
  - needs_walking_aid
  - has_memory_problems
  - has_had_chest_pain
  - has_had_long_chest_pain
  - has_breathlessness
  - was_in_hospital

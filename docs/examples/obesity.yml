# Obesity among US adults in 2017-2018, as in NCHS Data Brief 360.
extends: nhanes
years: 2017-2018
outcome: {name: obesity, formula: bmi >= 30}
population:
  require: {Not pregnant: not is_pregnant}
predictors: []
models: []

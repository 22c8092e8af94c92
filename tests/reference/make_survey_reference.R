# Writes a small synthetic survey and what R's survey and mice packages make of it.
# Run it in this folder: Rscript make_survey_reference.R
suppressMessages(library(survey))
options(survey.lonely.psu = "adjust")
set.seed(11)

n <- 600
psu <- sort(sample(0:40, n, replace = TRUE))
d <- data.frame(
  psu = psu,
  stratum = psu %/% 5, # PSU 40 is alone in its stratum
  weight = round(exp(rnorm(n, 6, 0.5) + psu / 40), 2),
  age = sample(20:80, n, replace = TRUE),
  is_female = rbinom(n, 1, 0.55),
  stress = sample(0:3, n, replace = TRUE),
  bmi = round(rnorm(n, 24, 3), 1)
)
d$outcome <- rbinom(n, 1, plogis(-3.5 + 0.04 * d$age - 0.5 * d$is_female + 0.2 * d$stress))
d$bmi[sample(n, 40)] <- NA
d$is_eligible <- as.integer(runif(n) < 0.85 & !(d$psu %in% c(3, 17))) # two PSUs have nobody
write.csv(d, "survey.csv", row.names = FALSE, na = "")

d$band <- cut(d$age, c(0, 40, 50, 60, 70, 200), right = FALSE)
whole <- svydesign(~psu, strata = ~stratum, weights = ~weight, data = d)
design <- subset(whole, is_eligible == 1)
values <- c()
keep <- function(name, value) values[name] <<- as.numeric(value)

overall <- svyciprop(~outcome, design, method = "logit", epsilon = 1e-14)
keep("prevalence", coef(svymean(~outcome, design)))
keep("prevalence_se", SE(svymean(~outcome, design)))
keep("prevalence_low", confint(overall)[1])
keep("prevalence_high", confint(overall)[2])
by_sex <- svyby(~outcome, ~is_female, design, svymean)
keep("female", coef(by_sex)[2])
keep("female_se", SE(by_sex)[2])

standard <- svystandardize(design, ~band, ~is_female, coef(svymean(~band, design)))
by_sex <- svyby(~outcome, ~is_female, standard, svymean)
keep("female_standardised", coef(by_sex)[2])
keep("female_standardised_se", SE(by_sex)[2])

keep("age_p", svyttest(age ~ outcome, design)$p.value)
keep("bmi_p", svyttest(bmi ~ outcome, subset(design, !is.na(bmi)))$p.value)
keep("stress_p", svyranktest(stress ~ outcome, design)$p.value)
keep("is_female_p", svychisq(~ is_female + outcome, design)$p.value)
keep("stress_as_categories_p", svychisq(~ stress + outcome, design)$p.value)
keep("case_bmi", coef(svymean(~bmi, subset(design, outcome == 1), na.rm = TRUE)))

fit <- svyglm(outcome ~ age + is_female + stress, design, family = quasibinomial(), epsilon = 1e-14)
for (term in c("age", "is_female", "stress")) {
  keep(paste0(term, "_log_odds"), coef(fit)[term])
  keep(paste0(term, "_log_odds_se"), SE(fit)[term])
  keep(paste0(term, "_log_odds_low"), confint(fit, ddf = degf(design))[term, 1])
  keep(paste0(term, "_log_odds_p"), summary(fit, df.resid = degf(design))$coefficients[term, 4])
}
by_level <- svyglm(
  outcome ~ age + is_female + factor(stress), design,
  family = quasibinomial(), epsilon = 1e-14
)
keep("stress_3_log_odds", coef(by_level)["factor(stress)3"])
keep("stress_3_log_odds_se", SE(by_level)["factor(stress)3"])
complete <- svyglm(outcome ~ age + bmi, subset(design, !is.na(bmi)), family = quasibinomial(), epsilon = 1e-14)
keep("bmi_log_odds", coef(complete)["bmi"])
keep("bmi_log_odds_se", SE(complete)["bmi"])

pooled <- mice::pool.scalar(c(0.30, 0.42, 0.25, 0.37), c(0.010, 0.012, 0.011, 0.009), n = 16, k = 1)
keep("pooled_estimate", pooled$qbar)
keep("pooled_std_error", sqrt(pooled$t))
keep("pooled_degrees_of_freedom", pooled$df)
write.csv(
  data.frame(name = names(values), value = sprintf("%.15g", values)),
  "survey_values.csv", row.names = FALSE, quote = FALSE
)

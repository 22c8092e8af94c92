"""Design-based description of the eligible population: Table 1, prevalence and odds ratios."""

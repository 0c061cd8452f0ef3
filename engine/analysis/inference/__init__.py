"""Odds ratios of one logistic regression, by maximum likelihood and by Bayes. `analysis.infer` is the way in."""

-- One row per scenario and measure: its answer beside its settings. Join `sweeps` for a sweep's factors as columns.
--
-- scenario: the scenario's name
-- catalog: the catalog or sweep it belongs to
-- measure: the measure's name
-- verdict: as in `break_even`
-- break_even: the break-even size
-- lower: lower limit of its 95% interval; NULL if open
-- upper: upper limit; NULL if open
-- leader: who leads at the largest size: ml, regression or undecided
-- largest_n: that size
-- gap: the difference there; positive favours machine learning
-- gap_lower: lower limit of its 95% interval
-- gap_upper: upper limit
-- covariates: number of covariates
-- continuous: how many of them are continuous
-- interactions: number of true interactions
-- interaction_depth: the deepest of them
-- outcome_variance: mean of p(1 - p) over the true risks
-- formula_order: regression methods get all products of covariates up to this order
-- true_auc: the AUC that the true risks were scaled to have, if that was asked for
-- correlation: the correlation between covariates
-- noise: covariates without an effect
-- prevalence: the mean true risk
-- unexpressed: the share of the true logit's variance that the regression formula cannot express
-- answer: as in `answers`: whether machine learning gains more than the margin
-- margin: the smallest gain that would justify it
-- pays_from: if ML pays off, the size from which it does; NULL if its gain is above the margin at every size
-- pays_from_lower: lower limit of that size's 95% interval; NULL if open
-- pays_from_upper: the upper limit, as in `answers`
SELECT
    scenario, catalog, measure, verdict, n AS break_even, lower, upper, leader, largest_n, gap, gap_lower, gap_upper,
    covariates, continuous, (list_sum(effects) - effects[1])::BIGINT AS interactions, interaction_depth,
    outcome_variance, formula_order, true_auc, correlation, noise, prevalence, unexpressed,
    answer, margin, pays_from, pays_from_lower, pays_from_upper
FROM break_even
JOIN scenarios USING (scenario)
JOIN (
    SELECT scenario, measure, answer, margin, pays_from, pays_from_lower, pays_from_upper FROM answers
) USING (scenario, measure)

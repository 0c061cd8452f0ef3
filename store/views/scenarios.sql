-- One row per scenario that has been run in this store, with its settings.
--
-- scenario: the scenario's name
-- catalog: the catalog or scenario file it comes from
-- covariates: number of covariates
-- continuous: how many of them are continuous
-- effects: number of main effects, two-way interactions, three-way interactions and so on
-- distinct_coefficients: number of different coefficients at each of those depths
-- interaction_depth: the deepest true interaction
-- outcome_variance: mean of p(1 - p) over the true risks; higher is noisier
-- formula_order: regression methods get all products of covariates up to this order
-- headline: the measure that is shown first
-- threshold: the risk above which a row is labelled positive
-- same_settings_as: for an in-depth scenario, the exploratory one with the same settings
-- sizes: the training sizes that were asked for under its name
-- seeds: the seeds that were asked for
-- replications: the most replications per seed that were asked for
-- spec: the whole scenario, as JSON
-- source: drawn (each seed draws a new truth), fixed (one truth) or real (seeds are splits of one data set)
-- data_rows: rows of a real data set
-- true_auc: the AUC that the true risks were scaled to have, if that was asked for
-- correlation: the correlation between covariates
-- noise: covariates without an effect
-- prevalence: the mean true risk, averaged over the study's seeds
-- unexpressed: the share of the true logit's variance that the regression formula cannot express, averaged likewise
SELECT
    scenario, catalog, covariates, continuous, effects, distinct_coefficients, interaction_depth,
    outcome_variance, formula_order, headline, threshold, same_settings_as,
    study.sizes, study.seeds, study.replications, spec,
    source, data_rows, true_auc, correlation, noise, prevalence, unexpressed
FROM current_definitions
LEFT JOIN study_designs study USING (scenario)
LEFT JOIN (
    SELECT scenario, avg(prevalence) AS prevalence, avg(unexpressed[formula_order]) AS unexpressed
    FROM {study_populations}
    GROUP BY scenario
) USING (scenario)

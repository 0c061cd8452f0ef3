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
-- sizes: training sizes of its design
-- seeds: seeds of its design
-- replications: replications per seed in its design
-- spec: the whole scenario, as JSON
SELECT
    scenario, catalog, covariates, continuous, effects, distinct_coefficients, interaction_depth,
    outcome_variance, formula_order, headline, threshold, same_settings_as, sizes, seeds, replications, spec
FROM current_definitions

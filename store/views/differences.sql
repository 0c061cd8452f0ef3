-- One row per size at which both families have a value: how far the best machine-learning method is ahead of the best
-- regression, paired by seed and replication. Positive favours machine learning, whatever the measure's direction.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- n: training size
-- best_regression: the best regression method
-- best_ml: the best machine-learning method
-- difference: the second one's advantage; for a calibration measure, how much nearer to the ideal its typical fit is
-- lower: lower limit of a 95% interval for this size, allowing for the choice of both methods; NULL with too few seeds
-- upper: its upper limit
-- band_lower: lower limit of a 95% band that holds over all sizes at once
-- band_upper: its upper limit
-- leader: ml or regression if the band excludes zero, else undecided; NULL with too few seeds
-- seeds: the seeds that all methods share at this size
-- regression: the mean of best_regression over the fits that all methods share; for calibration, its typical distance from the ideal
-- ml: the same of best_ml
-- regression_methods: regression methods that took part
-- ml_methods: machine-learning methods that took part
-- se_seeds: the part of the difference's standard error that more seeds, splits or replications would remove
-- se_rows: the part that only more rows of real data would; 0 for simulated data. The two add as squares
-- new_truths_lower: where the interval is for the drawn truths that were run, the lower limit for the average over new ones
-- new_truths_upper: the upper limit
SELECT
    scenario, measure, n, best_regression, best_ml, difference, lower, upper, band_lower, band_upper,
    CASE
        WHEN band_lower > 1e-11 THEN 'ml' WHEN band_upper < -1e-11 THEN 'regression'
        WHEN band_lower IS NOT NULL THEN 'undecided'
    END AS leader,
    seeds, regression, ml, regression_methods, ml_methods, se_seeds, se_rows, new_truths_lower, new_truths_upper
FROM comparisons

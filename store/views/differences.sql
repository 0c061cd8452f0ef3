-- One row per size at which both families have a value: how far the best machine-learning method is ahead of the best
-- regression, paired by seed and replication. Positive favours machine learning, whatever the measure's direction.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- n: training size
-- best_regression: the best regression method
-- best_ml: the best machine-learning method
-- difference: the second one's advantage; for a calibration measure, how much nearer to the ideal its typical fit is
-- lower: lower limit of a 95% interval for this size, allowing for the choice of both methods; NULL below five seeds
-- upper: its upper limit
-- band_lower: lower limit of a 95% band that holds over all sizes at once
-- band_upper: its upper limit
-- leader: ml or regression if the band excludes zero, else undecided; NULL below five seeds
-- seeds: the fewest seeds that any pair of methods shares
-- regression: the mean of best_regression over the fits that it shares with best_ml; for calibration, its typical distance from the ideal
-- ml: the same of best_ml
-- regression_methods: regression methods that took part
-- ml_methods: machine-learning methods that took part
WITH paired AS (
    SELECT scenario, measure, n, ml_method, regression_method, ml, regression FROM seed_pairs WHERE NOT {is_calibration}
    UNION ALL
    SELECT scenario, measure, n, m.method, r.method, m.value, r.value
    FROM seed_distances m JOIN seed_distances r USING (scenario, measure, n, seed)
    WHERE m.family = 'ml' AND r.family = 'regression'
),
moments AS (
    SELECT
        scenario, measure, n, ml_method, regression_method, count(*) AS seeds,
        avg(ml) AS ml, avg(regression) AS regression, var_samp(ml - regression) AS gap_variance
    FROM paired
    GROUP BY scenario, measure, n, ml_method, regression_method
),
pairs AS (
    SELECT
        p.*, overlap,
        CASE better WHEN 'higher' THEN ml - regression ELSE regression - ml END AS gap,
        sqrt(gap_variance * (1 / seeds + overlap)) AS gap_se,
        greatest(seeds, {fewest_seeds})::DOUBLE - 1 AS df,
        count(DISTINCT ml_method) OVER size AS ml_methods,
        count(DISTINCT regression_method) OVER size AS regression_methods,
        count(*) OVER size AS pairs,
        min(seeds) OVER size AS fewest,
        dense_rank() OVER (PARTITION BY p.scenario, p.measure ORDER BY p.n DESC) AS place
    FROM moments p
    JOIN contenders m ON (m.scenario = p.scenario AND m.n = p.n AND m.method = ml_method)
    JOIN contenders r ON (r.scenario = p.scenario AND r.n = p.n AND r.method = regression_method)
    JOIN split_overlap o ON o.scenario = p.scenario
    JOIN measures d ON d.measure = p.measure
    WINDOW size AS (PARTITION BY p.scenario, p.measure, p.n)
),
weighted AS (
    -- The band's error rate is split over the sizes as 1 : 1/2 : 1/3 ... from the largest down, because the largest
    -- decide who leads in the end. A size gets one part in `parts`.
    SELECT *, place * sum(1 / (place * pairs)) OVER (PARTITION BY scenario, measure) AS parts
    FROM pairs
),
    -- The difference is the max over ML methods of the min over regressions of a pair's advantage, and so are its limits.
    -- The lower one is too high only if some ML method's limit against the truly best regression is, so it shares its 2.5%
    -- among the ML methods alone. Likewise the upper one among the regressions.
with_low AS ({quantile(weighted; low; ml_methods)}),
with_high AS ({quantile(with_low; high; regression_methods)}),
with_band_low AS ({quantile(with_high; band_low; ml_methods * parts)}),
critical AS ({quantile(with_band_low; band_high; regression_methods * parts)}),
against_all AS (
    SELECT *,
        round(gap, 12) AS difference,
        min(gap - t_low * gap_se) OVER rivals AS lower,
        min(gap + t_high * gap_se) OVER rivals AS upper,
        min(gap - t_band_low * gap_se) OVER rivals AS band_lower,
        min(gap + t_band_high * gap_se) OVER rivals AS band_upper,
        CASE WHEN pairs = ml_methods * regression_methods THEN fewest ELSE 0 END AS shared
    FROM critical
    WINDOW rivals AS (PARTITION BY scenario, measure, n, ml_method)
    QUALIFY row_number() OVER (PARTITION BY scenario, measure, n, ml_method ORDER BY difference, regression_method) = 1
),
best AS (
    SELECT *,
        shared >= {fewest_seeds} AND overlap IS NOT NULL AS judged,
        round(max(lower) OVER choices, 12) AS low,
        round(max(upper) OVER choices, 12) AS high,
        round(max(band_lower) OVER choices, 12) AS band_low,
        round(max(band_upper) OVER choices, 12) AS band_high
    FROM against_all
    WINDOW choices AS (PARTITION BY scenario, measure, n)
    QUALIFY row_number() OVER (PARTITION BY scenario, measure, n ORDER BY difference DESC, ml_method) = 1
)
SELECT
    scenario, measure, n,
    regression_method AS best_regression, ml_method AS best_ml, difference,
    CASE WHEN judged THEN low END AS lower,
    CASE WHEN judged THEN high END AS upper,
    CASE WHEN judged THEN band_low END AS band_lower,
    CASE WHEN judged THEN band_high END AS band_upper,
    CASE
        WHEN NOT judged THEN NULL WHEN band_low > 1e-11 THEN 'ml' WHEN band_high < -1e-11 THEN 'regression'
        ELSE 'undecided'
    END AS leader,
    shared AS seeds, regression, ml, regression_methods, ml_methods
FROM best

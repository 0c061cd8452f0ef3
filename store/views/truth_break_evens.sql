-- One row per measure and seed of a scenario whose seeds draw their own truths, with several replications each: where the
-- lead changes hands for the last time under that truth. It follows the means of the two methods that `differences`
-- compares at each size, and has no interval. Calibration measures have no row.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- seed: the seed that drew the truth
-- n: the break-even size, interpolated in log n; NULL if the means never cross
-- leader: who is ahead at the largest size: ml or regression
-- gap: the difference there; positive favours machine learning
WITH gaps AS (
    SELECT
        p.scenario, p.measure, seed, p.n,
        CASE better WHEN 'higher' THEN p.ml - p.regression ELSE p.regression - p.ml END AS gap
    FROM seed_pairs p
    JOIN differences d ON d.scenario = p.scenario AND d.measure = p.measure AND d.n = p.n
        AND best_ml = ml_method AND best_regression = regression_method
    JOIN measures m ON m.measure = p.measure AND better <> 'nearer'
    JOIN (SELECT scenario FROM current_definitions WHERE source = 'drawn') c ON c.scenario = p.scenario
    JOIN (SELECT scenario FROM study_designs WHERE replications > 1) s ON s.scenario = p.scenario
),
steps AS (
    SELECT *, lead(n) OVER rising AS next_n, lead(gap) OVER rising AS next_gap
    FROM gaps
    WINDOW rising AS (PARTITION BY scenario, measure, seed ORDER BY n)
)
SELECT
    scenario, measure, seed,
    max(CASE WHEN (gap > 1e-11) <> (next_gap > 1e-11) THEN {zero(gap; next_gap)} END) AS n,
    CASE WHEN arg_max(steps.gap, steps.n) > 1e-11 THEN 'ml' ELSE 'regression' END AS leader,
    arg_max(steps.gap, steps.n) AS gap
FROM steps
GROUP BY scenario, measure, seed

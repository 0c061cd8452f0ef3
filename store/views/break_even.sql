-- One row per scenario and measure with a row in `differences`: the size at which the lead changes hands for the last
-- time, interpolated in log n. Its interval spans the last changes of all curves that fit inside the band. Sizes with
-- no verdict take no part, and nothing is extrapolated.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- verdict: ML or regression, then overtakes, throughout or in the end; undecided; undecided in the end; too few seeds
-- n: the break-even size; NULL if the means never cross or no size is decided
-- lower: lower limit of its 95% interval; NULL if that is open at the smallest size
-- upper: upper limit; NULL if that is open at the largest size
-- leader: who leads at the largest size: ml, regression or undecided
-- smallest_n: the smallest size with a verdict, or the smallest of all if none has one
-- largest_n: the largest such size
-- best_regression: the best regression method at largest_n
-- best_ml: the best machine-learning method there
-- gap: the difference there; positive favours machine learning
-- gap_lower: lower limit of its 95% interval
-- gap_upper: upper limit
-- seeds: seeds behind the gap
WITH judged AS (
    SELECT * FROM differences
    QUALIFY leader IS NOT NULL OR count(leader) OVER (PARTITION BY scenario, measure) = 0
),
steps AS (
    SELECT *,
        lead(n) OVER rising AS next_n,
        lead(leader) OVER rising AS next_leader,
        lead(difference) OVER rising AS next_difference,
        lead(band_lower) OVER rising AS next_lower,
        lead(band_upper) OVER rising AS next_upper
    FROM judged
    WINDOW rising AS (PARTITION BY scenario, measure ORDER BY n)
),
crossings AS (
    SELECT *,
        CASE WHEN (difference > 1e-11) <> (next_difference > 1e-11) THEN {zero(difference; next_difference)} END AS even,
        CASE WHEN (leader = 'ml') <> (next_leader = 'ml') THEN {zero(band_lower; next_lower)} END AS ml_edge,
        CASE WHEN (leader = 'regression') <> (next_leader = 'regression') THEN {zero(band_upper; next_upper)} END
            AS regression_edge
    FROM steps
),
races AS (
    SELECT
        scenario, measure, min(n) AS smallest_n, max(n) AS largest_n, max(even) AS even,
        arg_min(leader, n) AS at_first, arg_max(leader, n) AS at_last,
        min(leader) = max(leader) AS throughout,
        arg_max(leader, n) FILTER (WHERE leader <> 'undecided') AS last_decided,
        bool_or(leader = 'ml') AND bool_or(leader = 'regression') AS both_lead,
        min(least(ml_edge, regression_edge)) AS first_edge,
        max(ml_edge) AS last_ml_edge, max(regression_edge) AS last_regression_edge,
        arg_max(best_regression, n) AS best_regression, arg_max(best_ml, n) AS best_ml,
        arg_max(difference, n) AS gap, arg_max(lower, n) AS gap_lower, arg_max(upper, n) AS gap_upper,
        arg_max(seeds, n) AS seeds
    FROM crossings
    GROUP BY scenario, measure
)
SELECT
    scenario, measure,
    CASE
        WHEN at_last IS NULL THEN 'too few seeds'
        WHEN last_decided IS NULL THEN 'undecided'
        WHEN at_last = 'undecided' THEN 'undecided in the end'
        ELSE CASE at_last WHEN 'ml' THEN 'ML' ELSE 'regression' END
            || CASE WHEN throughout THEN ' throughout' WHEN both_lead THEN ' overtakes' ELSE ' in the end' END
    END AS verdict,
    CASE WHEN last_decided IS NOT NULL THEN even END AS n,
    CASE
        WHEN both_lead THEN CASE last_decided WHEN 'ml' THEN last_regression_edge ELSE last_ml_edge END
        WHEN at_first <> 'undecided' THEN first_edge
    END AS lower,
    CASE at_last WHEN 'ml' THEN last_ml_edge WHEN 'regression' THEN last_regression_edge END AS upper,
    at_last AS leader, smallest_n, largest_n, best_regression, best_ml, gap, gap_lower, gap_upper, seeds
FROM races

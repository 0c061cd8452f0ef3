-- One row per scenario and measure with a row in `differences`: the size at which the lead changes hands for the last
-- time, interpolated in log n. The band says whether there is such a change, and the sizes' own intervals then say where.
-- Sizes with no verdict take no part, and nothing is extrapolated.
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
        lead(lower) OVER rising AS next_lower,
        lead(upper) OVER rising AS next_upper,
        lead(band_lower) OVER rising AS next_band_lower,
        lead(band_upper) OVER rising AS next_band_upper
    FROM judged
    WINDOW rising AS (PARTITION BY scenario, measure ORDER BY n)
),
crossings AS (
    SELECT *,
        CASE WHEN (difference > 1e-11) <> (next_difference > 1e-11) THEN {zero(difference; next_difference)} END AS even,
        CASE WHEN (lower > 1e-11) <> (next_lower > 1e-11) THEN {zero(lower; next_lower)} END AS ml_edge,
        CASE WHEN (upper < -1e-11) <> (next_upper < -1e-11) THEN {zero(upper; next_upper)} END AS regression_edge,
        CASE WHEN leader <> next_leader THEN CASE leader
            WHEN 'ml' THEN {zero(band_lower; next_band_lower)} WHEN 'regression' THEN {zero(band_upper; next_band_upper)}
        END END AS end_of_lead
    FROM steps
),
races AS (
    SELECT
        scenario, measure, min(n) AS smallest_n, max(n) AS largest_n, max(even) AS even,
        arg_min(leader, n) AS at_first, arg_max(leader, n) AS at_last,
        min(leader) = max(leader) AS throughout,
        arg_max(leader, n) FILTER (WHERE leader <> 'undecided') AS last_decided,
        bool_or(leader = 'ml') AND bool_or(leader = 'regression') AS both_lead,
        min(end_of_lead) AS first_edge,
        least(max(end_of_lead) FILTER (WHERE leader = 'ml'), max(end_of_lead) FILTER (WHERE leader = 'regression'))
            AS last_end_of_other,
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
        WHEN both_lead AND at_last <> 'undecided' THEN CASE last_decided WHEN 'ml' THEN last_regression_edge ELSE last_ml_edge END
        WHEN both_lead THEN last_end_of_other
        WHEN at_first <> 'undecided' THEN first_edge
    END AS lower,
    CASE at_last WHEN 'ml' THEN last_ml_edge WHEN 'regression' THEN last_regression_edge END AS upper,
    at_last AS leader, smallest_n, largest_n, best_regression, best_ml, gap, gap_lower, gap_upper, seeds
FROM races

-- The query of the view `answers`, with the expression $1 as the margin. It may use `own_margin`.
WITH margins AS (
    SELECT scenario, measure, ($1)::DOUBLE AS margin
    FROM (
        SELECT scenario, measure, coalesce(CASE WHEN measure = headline THEN d.margin END, m.margin) AS own_margin
        FROM current_definitions d CROSS JOIN measures m
    )
),
judged AS (
    SELECT * FROM differences JOIN margins USING (scenario, measure)
    QUALIFY leader IS NOT NULL OR count(leader) OVER (PARTITION BY scenario, measure) = 0
),
steps AS (
    SELECT *,
        lead(n) OVER rising AS next_n,
        lead(difference) OVER rising AS next_difference,
        lead(lower) OVER rising AS next_lower,
        lead(upper) OVER rising AS next_upper
    FROM judged
    WINDOW rising AS (PARTITION BY scenario, measure ORDER BY n)
),
ends AS (
    SELECT
        scenario, measure, max(margin) AS margin, min(n) AS smallest_n, max(n) AS largest_n,
        arg_max(best_regression, n) AS best_regression, arg_max(best_ml, n) AS best_ml,
        arg_max(difference, n) AS gain, arg_max(lower, n) AS gain_lower, arg_max(upper, n) AS gain_upper,
        arg_max(seeds, n) AS seeds, arg_max(se_seeds, n) AS se_seeds, arg_max(se_rows, n) AS se_rows,
        max(CASE WHEN difference <= margin AND next_n > n THEN {zero(difference - margin; next_difference - margin)} END) AS pays,
        max(CASE WHEN upper <= margin AND next_n > n THEN {zero(upper - margin; next_upper - margin)} END) AS may_pay,
        max(CASE WHEN lower <= margin AND next_n > n THEN {zero(lower - margin; next_lower - margin)} END) AS surely_pays,
        max(CASE WHEN lower <= 1e-11 THEN n END) AS last_unsure
    FROM steps
    GROUP BY scenario, measure
)
SELECT
    scenario, measure, margin,
    CASE
        WHEN gain_lower IS NULL THEN 'too few seeds'
        WHEN gain_lower > margin THEN 'ML pays off'
        WHEN gain_upper < margin THEN 'regression is enough'
        WHEN gain_lower > 1e-11 THEN 'ML leads'
        ELSE 'too close to call'
    END AS answer,
    CASE WHEN gain_lower > margin THEN pays END AS pays_from,
    CASE WHEN gain_upper >= margin THEN may_pay END AS pays_from_lower,
    CASE WHEN gain_lower > margin THEN surely_pays END AS pays_from_upper,
    (
        SELECT min(n) FROM differences d
        WHERE d.scenario = ends.scenario AND d.measure = ends.measure AND d.lower > 1e-11
            AND d.n > coalesce(last_unsure, 0)
    ) AS leads_from,
    smallest_n, largest_n, best_regression, best_ml, gain, gain_lower, gain_upper, seeds, se_seeds, se_rows
FROM ends

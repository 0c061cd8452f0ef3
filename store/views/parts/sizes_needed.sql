-- The query of the view `sizes_needed` for the relation `targets` (measure, target, of_ceiling), given as $1.
WITH margins AS (
    -- How far a fit is on the right side of the target.
    SELECT scenario, measure, target, of_ceiling, method, family, n, seed, status, CASE
        WHEN {is_calibration} AND of_ceiling THEN target - {distance(value; ceiling)}
        WHEN {is_calibration} THEN round(abs(target - ideal), 12) - {distance(value; ideal)}
        WHEN of_ceiling THEN target - CASE better WHEN 'higher' THEN ceiling - value ELSE value - ceiling END
        WHEN better = 'higher' THEN value - target
        ELSE target - value
    END AS margin
    FROM (
        SELECT
            f.scenario, measure, target, of_ceiling, better, ideal, method, family, n, f.seed, status,
            {value_of(f)} AS value, {value_of(p)} AS ceiling
        FROM replications f
        JOIN (SELECT scenario, data_key, scoring_key FROM current_definitions) d ON d.scenario = f.scenario
        LEFT JOIN populations p ON (p.data_key = d.data_key AND p.scoring_key = d.scoring_key AND p.seed = f.seed)
        CROSS JOIN (SELECT * FROM ($1) AS targets(measure, target, of_ceiling) JOIN measures USING (measure))
        WHERE family <> 'baseline'
    )
    WHERE ceiling IS NOT NULL OR NOT of_ceiling
),
by_seed AS (
    -- -1e300 stands for a miss by an unknown amount: a line from it is zero at its other end.
    SELECT
        scenario, measure, target, of_ceiling, method, family, n, seed,
        avg(margin) AS margin, list(coalesce(margin, -1e300)) AS margins,
        count(*) AS fits, count(CASE WHEN status <> 'ok' THEN 1 END) AS failed
    FROM margins
    GROUP BY ALL
),
by_size AS (
    SELECT
        scenario, measure, target, of_ceiling, method, family, n,
        avg(margin) AS mean, var_samp(margin) AS variance, count(margin) AS defined, count(*) AS seeds,
        list_sort(flatten(list(margins))) AS sorted, sum(fits)::BIGINT AS fits, sum(failed) AS failed
    FROM by_seed
    GROUP BY ALL
),
points AS (
    SELECT *,
        greatest(defined, {fewest_seeds})::DOUBLE - 1 AS df,
        count(*) OVER race AS sizes,
        sqrt(variance * (1 / defined + overlap)) AS se,
        sqrt(0.2 * 0.8 * (1 / seeds + overlap)) AS share_se,
        sqrt(0.5 * 0.5 * (1 / seeds + overlap)) AS half_se,
    -- The median-unbiased position of the 20th percentile: definition 8 of Hyndman and Fan (1996).
        greatest(0.2 * (fits + 1 / 3) + 1 / 3, 1) AS position,
        seeds >= {fewest_seeds} AND overlap IS NOT NULL AS judged
    FROM by_size JOIN split_overlap USING (scenario)
    WINDOW race AS (PARTITION BY scenario, measure, target, of_ceiling, method)
    QUALIFY judged OR NOT bool_or(judged) OVER race
),
    -- To be met from some size on, a target must be met at each, so that claim needs no allowance for the number of
    -- sizes. To be missed it need be missed at only one, so that claim does.
with_one AS ({quantile(points; one; 1)}),
critical AS ({quantile(with_one; any; sizes)}),
bounded AS (
    SELECT
        scenario, measure, target, of_ceiling, method, family, n, judged, seeds, {may_lead} AS works,
        unnest(['average', '80%']) AS assurance,
        unnest([
            -- Most fits meet the target exactly when the lower of the middle ones does.
            CASE WHEN {is_calibration} THEN sorted[(fits + 1) // 2] ELSE coalesce(mean, -1e300) END,
            sorted[floor(position)::BIGINT] * (1 - position % 1) + sorted[ceil(position)::BIGINT] * (position % 1)
        ]) AS estimate,
        unnest([
            CASE
                WHEN {is_calibration} THEN sorted[greatest(ceil((0.5 - z_one * half_se) * fits)::BIGINT, 1)]
                WHEN defined >= {fewest_seeds} THEN mean - t_one * se
                ELSE -1e300
            END,
            CASE WHEN z_one * share_se < 0.2 THEN sorted[ceil((0.2 - z_one * share_se) * fits)::BIGINT] ELSE -1e300 END
        ]) AS low,
        unnest([
            CASE
                WHEN {is_calibration} THEN sorted[least(ceil((0.5 + z_any * half_se) * fits)::BIGINT + 1, fits)]
                WHEN defined >= {fewest_seeds} THEN mean + t_any * se
                ELSE 1e300
            END,
            sorted[least(ceil((0.2 + z_any * share_se) * fits)::BIGINT + 1, fits)]
        ]) AS high
    FROM critical
),
steps AS (
    SELECT *,
        lead(n) OVER rising AS next_n, lead(estimate) OVER rising AS next_estimate,
        lead(low) OVER rising AS next_low, lead(high) OVER rising AS next_high
    FROM (
        SELECT * REPLACE (
            CASE WHEN works THEN round(estimate, 12) ELSE -1e300 END AS estimate,
            CASE WHEN works THEN round(low, 12) ELSE -1e300 END AS low,
            CASE WHEN works THEN round(high, 12) ELSE -1e300 END AS high
        )
        FROM bounded
    )
    WINDOW rising AS (PARTITION BY scenario, measure, target, of_ceiling, method, assurance ORDER BY n)
),
races AS (
    SELECT
        scenario, measure, target, of_ceiling, assurance, method, family, judged,
        min(n) AS smallest_n, max(n) AS largest_n, min(seeds) AS seeds,
        arg_max(estimate, n) >= 0 AS reached, arg_max(low, n) >= 0 AS surely_reached,
        max(CASE WHEN estimate < 0 AND next_estimate >= 0 THEN {zero(estimate; next_estimate)} END) AS crossing,
        max(CASE WHEN low < 0 AND next_low >= 0 THEN {zero(low; next_low)} END) AS latest,
        max(CASE WHEN high >= 0 THEN NULL WHEN next_high >= 0 AND high > -1e299 THEN {zero(high; next_high)} ELSE n END)
            AS earliest
    FROM steps
    GROUP BY ALL
)
SELECT
    scenario, measure, target, of_ceiling, assurance, method, family,
    CASE
        WHEN NOT judged THEN 'too few seeds' WHEN NOT reached THEN 'not reached'
        WHEN crossing IS NULL THEN 'from the start' ELSE 'reached'
    END AS verdict,
    CASE WHEN judged AND reached THEN coalesce(crossing, smallest_n) END AS n,
    CASE WHEN judged THEN earliest END AS lower,
    CASE WHEN judged AND surely_reached THEN coalesce(latest, smallest_n) END AS upper,
    smallest_n, largest_n, seeds
FROM races

-- One row per scenario and measure with a pattern: how often 400 resamples of its seeds give the same label.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- pattern: the label, as in `patterns`
-- firmness: the share of resamples that keep it; NULL below five seeds
-- runner_up: the most frequent other label, if any
-- runner_up_share: the share of resamples that give that one
-- seeds: the fewest seeds stored for any method and size behind the label
WITH stored AS (
    SELECT scenario, list(seed ORDER BY seed) AS seeds
    FROM (SELECT DISTINCT scenario, seed FROM replications)
    GROUP BY scenario
),
draws AS (
    -- Resample 0 is the seeds as they are. Splits of real data are worth fewer independent seeds than there are of
    -- them, so fewer are drawn.
    SELECT scenario, seeds, resample, unnest(range(
        CASE resample WHEN 0 THEN len(seeds) ELSE greatest(round(1 / (1 / len(seeds) + overlap)), 1)::BIGINT END
    )) AS draw
    FROM stored JOIN split_overlap USING (scenario) CROSS JOIN range(401) AS t(resample)
),
picks AS (
    -- md5, because hash() may differ between DuckDB's versions.
    SELECT scenario, resample, list_sort(list(seeds[1 + CASE resample
        WHEN 0 THEN draw
        ELSE ('0x' || substr(md5(resample || ':' || draw), 1, 8))::BIGINT % len(seeds)
    END])) AS picked
    FROM draws
    GROUP BY scenario, resample
),
weights AS (
    -- Five seeds have only 126 different resamples, so equal ones are labelled once.
    SELECT scenario, resample, copies, seed, count(*)::DOUBLE AS weight
    FROM (
        SELECT scenario, min(resample) AS resample, count(*) AS copies, unnest(picked) AS seed
        FROM picks
        GROUP BY scenario, picked, picks.resample = 0
    )
    GROUP BY ALL
),
means AS (
    SELECT
        scenario, measure, resample, n, method, max(copies) AS copies,
        sum(weight * value) / sum(CASE WHEN value IS NOT NULL THEN weight END) AS mean,
        sum(weight * failed) AS failed, sum(weight * fits) AS fits, count(*) AS seeds
    FROM (
        SELECT scenario, measure, method, family, n, seed, value, fits, failed FROM seed_means WHERE NOT {is_calibration}
        UNION ALL
        SELECT scenario, measure, method, family, n, seed, value, fits, failed FROM seed_distances
    )
    JOIN weights USING (scenario, seed)
    WHERE family <> 'baseline'
    GROUP BY scenario, measure, resample, n, method
),
races AS (
    SELECT scenario, measure, resample, n, max(copies) AS copies, min(seeds) AS seeds, {lead}
    FROM (
        SELECT scenario, measure, resample, n, copies, family, plain, penalised, seeds, {merit(mean)} AS merit
        FROM means JOIN scenario_methods USING (scenario, method) JOIN measures USING (measure)
        WHERE mean IS NOT NULL AND {may_lead}
    )
    GROUP BY scenario, measure, resample, n
),
labels AS (
    SELECT scenario, measure, resample, max(copies) AS copies, min(seeds) AS seeds, {pattern} AS label
    FROM races
    WHERE leader IS NOT NULL
    GROUP BY scenario, measure, resample
),
tallies AS (
    SELECT
        scenario, measure, label, sum(CASE WHEN resample > 0 THEN copies ELSE 0 END) / 400 AS share,
        max(seeds) FILTER (WHERE resample = 0) AS seeds, bool_or(resample = 0) AS is_own
    FROM labels
    WHERE label IS NOT NULL
    GROUP BY scenario, measure, label
),
summaries AS (
    SELECT
        scenario, measure, max(seeds) AS seeds,
        max(label) FILTER (WHERE is_own) AS pattern, max(share) FILTER (WHERE is_own) AS share,
        min({'rarity': -share, 'label': label}) FILTER (WHERE NOT is_own) AS other
    FROM tallies
    GROUP BY scenario, measure
)
SELECT
    scenario, measure, pattern,
    CASE WHEN seeds >= {fewest_seeds} THEN share END AS firmness,
    CASE WHEN seeds >= {fewest_seeds} THEN other.label END AS runner_up,
    CASE WHEN seeds >= {fewest_seeds} THEN -other.rarity END AS runner_up_share,
    seeds
FROM summaries
WHERE pattern IS NOT NULL

-- One row per calibration measure, method, size and seed, where the method has a typical distance from the ideal: that
-- seed's part in it. The mean of these values over seeds is the typical distance, and they vary as much as its
-- uncertainty requires, so intervals and resamples treat them as they do the seed means of any other measure.
--
-- scenario: the scenario's name
-- measure: calibration_slope or calibration_intercept
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- seed: the population's seed
-- value: the typical distance, plus a multiple of the seed's departure from the average seed in distances clipped to their quartiles
-- fits: fits stored
-- failed: fits that failed
WITH filled AS (
    -- A fit without a distance is as far off as the worst one, and no nearer than a slope of 0.
    SELECT *,
        {typical_distance(OVER point)} AS typical,
        coalesce(distance, greatest(max(distance) OVER point, 1)) AS far
    FROM fit_distances
    WINDOW point AS (PARTITION BY scenario, measure, method, n)
),
clipped AS (
    SELECT *, least(greatest(far, quantile_cont(far, 0.25) OVER point), quantile_cont(far, 0.75) OVER point) AS clipped
    FROM filled
    WHERE typical IS NOT NULL
    WINDOW point AS (PARTITION BY scenario, measure, method, n)
),
by_seed AS (
    SELECT
        scenario, measure, method, family, n, seed, max(typical) AS typical, avg(clipped) AS clipped,
        count(*) AS fits, count(CASE WHEN failed THEN 1 END) AS failed
    FROM clipped
    GROUP BY scenario, measure, method, family, n, seed
)
    -- A median's standard error is about the interquartile range over √fits, and clipped values have a standard
    -- deviation of about 0.4 of that range. The quartiles of a few fits lie too close together, which `widening` makes up for.
SELECT
    scenario, measure, method, family, n, seed,
    typical + 2.5 * widening * (clipped - middle) AS value, fits, failed
FROM (
    SELECT *, avg(clipped) OVER point AS middle, 1 + 1.5 / sum(fits) OVER point AS widening
    FROM by_seed
    WINDOW point AS (PARTITION BY scenario, measure, method, n)
)

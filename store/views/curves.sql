-- One row per point of a learning curve: the mean over seeds of the seed means.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- mean: the mean, with failed fits scored as the null model
-- se: its standard error, sd(seed means) / sqrt(seeds); NULL with one seed
-- mean_ok: the mean over successful fits alone
-- seeds: seeds that have a value
-- defined: fits on which the measure is defined
-- fits: fits stored
-- failed: fits that failed
-- median: for a calibration measure, as in `calibration_summary`; NULL for the others, like the next four
-- lower_quartile: the lower quartile of the fits
-- upper_quartile: their upper quartile
-- distance: the typical distance of a fit from the ideal, which ranks methods
-- in_range: the fits that are calibrated
WITH means AS (
    SELECT
        scenario, measure, method, family, n,
        avg(value) AS mean,
        stddev_samp(value) / sqrt(count(value)) AS se,
        avg(value_ok) AS mean_ok,
        count(value) AS seeds,
        sum(defined)::BIGINT AS defined,
        sum(fits)::BIGINT AS fits,
        sum(failed)::BIGINT AS failed
    FROM seed_means
    GROUP BY scenario, measure, method, family, n
)
SELECT means.*, median, lower_quartile, upper_quartile, distance, in_range
FROM means LEFT JOIN calibration_summary USING (scenario, measure, method, n)

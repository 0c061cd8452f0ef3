-- One row per simulated scenario and measure: what the true risks achieve on the same test sets.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- mean: the mean over the study's seeds
-- se: its standard error
-- seeds: seeds that have a value
{each_measure}
SELECT
    scenario, '{measure}' AS measure,
    avg({measure}) AS mean,
    stddev_samp({measure}) / sqrt(count({measure})) AS se,
    count({measure}) AS seeds
FROM {study_populations}
GROUP BY scenario
HAVING count({measure}) > 0

-- One row per measure, method, size and seed: the mean over that seed's replications.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- method: the method's name
-- family: regression, ml or baseline
-- n: training size
-- seed: the population's seed
-- value: the mean, with failed fits scored as the null model
-- value_ok: the mean over successful fits alone
-- defined: fits on which the measure is defined, which is what `value` covers
-- fits: fits stored
-- failed: fits that failed
{each_measure}
SELECT
    scenario, '{measure}' AS measure, method, family, n, seed,
    avg({measure}) AS value,
    avg(CASE WHEN status = 'ok' THEN {measure} END) AS value_ok,
    count({measure}) AS defined,
    count(*) AS fits,
    count(CASE WHEN status <> 'ok' THEN 1 END) AS failed
FROM replications
GROUP BY scenario, method, family, n, seed

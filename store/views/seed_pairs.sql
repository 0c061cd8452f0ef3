-- One row per measure, size, seed and pair of a machine-learning and a regression method: their means over the
-- replications on which both have a value.
--
-- scenario: the scenario's name
-- measure: the measure's name
-- n: training size
-- seed: the population's seed
-- ml_method: the machine-learning method
-- regression_method: the regression method
-- ml: the first one's mean, with failed fits scored as the null model
-- regression: the second one's
{each_measure}
SELECT
    scenario, '{measure}' AS measure, n, seed, m.method AS ml_method, r.method AS regression_method,
    avg(m.{measure}) AS ml, avg(r.{measure}) AS regression
FROM replications m JOIN replications r USING (scenario, n, seed, replication)
WHERE m.family = 'ml' AND r.family = 'regression' AND m.{measure} IS NOT NULL AND r.{measure} IS NOT NULL
GROUP BY scenario, n, seed, m.method, r.method

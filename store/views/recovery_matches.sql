-- One row per found term and true term that it recovers under the fair rule: it has all of the true term's conditions,
-- and besides them only exclusions (see `recovery_truth`).
--
-- scenario: the scenario's name
-- method: the method's name
-- seed: the population's seed
-- n: training size
-- replication: the training sample's number within the seed, from 1
-- found: the found term's number within the fit
-- term_number: the true term's number
-- is_exact: whether it has no exclusions, which the strict rule demands
SELECT scenario, method, seed, n, replication, found, term_number, conditions = needed AS is_exact
FROM found_conditions JOIN recovery_truth USING (scenario, covariate, high)
GROUP BY scenario, method, seed, n, replication, found, term_number, conditions, needed
HAVING count(*) = conditions AND count(CASE WHEN is_own THEN 1 END) = needed

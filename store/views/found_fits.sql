-- One row per fit of a method that looks for interactions. A failed fit found none.
--
-- scenario: the scenario's name
-- method: the method's name
-- family: regression, ml or baseline
-- seed: the population's seed
-- n: training size
-- replication: the training sample's number within the seed, from 1
-- status: ok, or how it failed
-- terms: the terms that it found to raise risk, each a list of conditions; NULL if it failed
-- model: its tree or rule as text, for replication 1 alone
SELECT scenario, method, family, seed, n, replication, status, CASE WHEN status = 'ok' THEN terms END AS terms, model
FROM {study_fits}
SEMI JOIN (SELECT scenario, method FROM scenario_methods WHERE finds_interactions) USING (scenario, method)

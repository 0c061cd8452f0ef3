-- One row per method, size and seed that was asked for under a scenario's name. This is what the study is: the other
-- views show these fits, and no others that the store may hold for the same data.
--
-- scenario: the scenario's name
-- method: the method's name
-- learner: the algorithm behind that name
-- family: regression, ml or baseline
-- data_key: identity of the scenario's data in the table `fits`
-- method_key: identity of the method and its settings in the table `fits`
-- n: training size
-- seed: the population's seed
-- replications: replications 1 to this number were asked for
SELECT scenario, method, learner, family, data_key, method_key, n, seed, max(replications) AS replications
FROM (
    SELECT scenario, method, learner, family, data_key, method_key, n, unnest(seeds) AS seed, replications
    FROM (
        SELECT scenario, method, learner, family, data_key, method_key, unnest(sizes) AS n, seeds, replications
        FROM study_grids
    )
)
GROUP BY scenario, method, learner, family, data_key, method_key, n, seed

-- One row per method and grid of sizes and seeds that a run asked for under a scenario's name. Grids may overlap. Those
-- of an earlier version of the scenario count as long as an edit has changed neither the data nor that method.
--
-- scenario: the scenario's name
-- method: the method's name
-- learner: the algorithm behind that name
-- family: regression, ml or baseline
-- data_key: identity of the scenario's data in the table `fits`
-- method_key: identity of the method and its settings in the table `fits`
-- sizes: training sizes
-- seeds: seeds
-- replications: replications per seed
SELECT DISTINCT scenario, method, learner, family, data_key, method_key, sizes, seeds, replications
FROM (
    SELECT scenario, data_key, grid.method, grid.method_key, grid.sizes, grid.seeds, grid.replications
    FROM (SELECT scenario, data_key, unnest(asked) AS grid FROM {standing_definitions})
)
JOIN scenario_methods USING (scenario, data_key, method, method_key)

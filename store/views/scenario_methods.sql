-- One row per scenario and method that can be run on it. `study_points` has those that were.
--
-- scenario: the scenario's name
-- method: the method's name in this scenario
-- learner: the algorithm behind that name
-- family: regression, ml or baseline
-- in_design: whether the scenario runs it when no methods are chosen
-- settings: its settings, as JSON
-- data_key: identity of the scenario's data in the table `fits`
-- method_key: identity of the method and its settings in the table `fits`
-- finds_interactions: whether it reports the terms that it finds, which `found_fits` has
-- plain: whether it is regression by maximum likelihood, with no penalty
-- penalised: whether it is that same regression with a tuned penalty
SELECT
    scenario, m.method, m.learner, m.family, m.in_design, m.settings, data_key, m.method_key,
    m.finds_interactions, m.plain, m.penalised
FROM (SELECT scenario, data_key, unnest(methods) AS m FROM current_definitions)

-- One row per swept scenario and factor. `sweeps` has the same with a column for each factor.
--
-- scenario: the scenario's name
-- catalog: the sweep's name
-- factor: the setting that is swept
-- value: its value in this scenario, as text
-- number: that value, if it is a number
SELECT scenario, catalog, f.name AS factor, f.value AS value, try_cast(f.value AS DOUBLE) AS number
FROM (SELECT scenario, catalog, unnest(factors) AS f FROM current_definitions)

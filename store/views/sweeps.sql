-- One row per swept scenario. After these two columns comes a typed one for each factor of any sweep in the store.
--
-- scenario: the scenario's name
-- catalog: the sweep's name
SELECT scenario, catalog FROM factors GROUP BY scenario, catalog

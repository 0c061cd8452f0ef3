-- One row per scenario: how far its seeds reuse the same rows. Sizes needed take the variance of a mean over S seeds as
-- var(seed means) × (1 / S + overlap), after Nadeau and Bengio (2003). So do differences where fits have no influences.
--
-- scenario: the scenario's name
-- overlap: 0 for simulated data; for real data, test rows over all other rows, or NULL if those are not known
SELECT
    scenario,
    CASE WHEN source <> 'real' THEN 0 WHEN data_rows > tested THEN tested / (data_rows - tested) END AS overlap
FROM current_definitions
LEFT JOIN (
    -- A baseline takes no part in a comparison, and may have been scored on all rows.
    SELECT scenario, avg(test_rows) AS tested
    FROM (
        SELECT scenario, seed, min(test_rows) AS test_rows
        FROM {study_fits} JOIN (SELECT scenario FROM current_definitions WHERE source = 'real') USING (scenario)
        WHERE family <> 'baseline'
        GROUP BY scenario, seed
    )
    GROUP BY scenario
) USING (scenario)

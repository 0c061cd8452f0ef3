-- One row per scenario: how far its seeds reuse the same rows. The variance of a mean over S seeds is taken as
-- var(seed means) × (1 / S + overlap), after Nadeau and Bengio (2003).
--
-- scenario: the scenario's name
-- overlap: 0 for simulated data; for real data, test rows over all other rows, or NULL if those are not known
SELECT
    scenario,
    CASE WHEN source <> 'real' THEN 0 WHEN data_rows > tested THEN tested / (data_rows - tested) END AS overlap
FROM current_definitions
LEFT JOIN (
    SELECT scenario, avg(test_rows) AS tested
    FROM fits JOIN current_definitions USING (data_key)
    WHERE source = 'real'
    GROUP BY scenario
) USING (scenario)

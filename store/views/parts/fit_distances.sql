-- The query of the view `fit_distances` for the measure $1.
SELECT
    scenario, '$1' AS measure, method, family, n, seed, replication,
    CASE WHEN status = 'ok' THEN $1 END AS value,
    {distance($1; ideal)} AS distance,
    status <> 'ok' AS failed
FROM replications CROSS JOIN (SELECT ideal FROM measures WHERE measure = '$1')

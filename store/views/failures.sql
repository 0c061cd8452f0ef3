-- One row per method, size and cause of failure. `curves` has the counts for every size, zero included.
--
-- scenario: the scenario's name
-- method: the method's name
-- n: training size
-- status: how the fits failed
-- cause: why
-- fits: how many
SELECT scenario, method, n, status, cause, count(*) AS fits
FROM replications
WHERE status <> 'ok'
GROUP BY scenario, method, n, status, cause

-- One row per method and size at which it may lead: it failed on at most a tenth of the fits there.
--
-- scenario: the scenario's name
-- method: the method's name
-- n: training size
SELECT scenario, method, n
FROM (
    SELECT scenario, method, n, count(*) AS fits, count(CASE WHEN status <> 'ok' THEN 1 END) AS failed
    FROM replications
    GROUP BY scenario, method, n
)
WHERE {may_lead}

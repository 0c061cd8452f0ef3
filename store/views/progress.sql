-- One row per scenario: how much of its own design is stored.
--
-- scenario: the scenario's name
-- planned: fits in its design
-- stored: fits of its design that are stored, failed ones included
-- failed: fits of its design that failed
-- complete: whether all planned fits are stored
WITH counts AS (
    SELECT scenario, seed, n, count(*) AS stored, count(*) FILTER (WHERE status <> 'ok') AS failed
    FROM fits
    JOIN (
        SELECT m.scenario, m.data_key, m.method_key, d.replications
        FROM scenario_methods m JOIN current_definitions d USING (scenario)
        WHERE m.in_design
    ) USING (data_key, method_key)
    WHERE replication <= replications
    GROUP BY scenario, seed, n
),
totals AS (
    SELECT scenario, sum(stored) AS stored, sum(failed) AS failed
    FROM counts JOIN current_definitions USING (scenario)
    WHERE list_contains(seeds, seed) AND list_contains(sizes, n)
    GROUP BY scenario
),
designs AS (
    SELECT scenario, methods * len(sizes) * len(seeds) * replications AS planned
    FROM (SELECT scenario, sizes, seeds, replications FROM current_definitions)
    JOIN (SELECT scenario, count(*) AS methods FROM scenario_methods WHERE in_design GROUP BY scenario)
        USING (scenario)
)
SELECT
    scenario,
    planned,
    coalesce(stored, 0)::BIGINT AS stored,
    coalesce(failed, 0)::BIGINT AS failed,
    coalesce(stored, 0) = planned AS complete
FROM designs LEFT JOIN totals USING (scenario)

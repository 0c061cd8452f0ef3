-- One row per scenario: how much of its study is stored.
--
-- scenario: the scenario's name
-- planned: fits that were asked for under its name; for a built-in scenario, the fits of its whole design
-- stored: planned fits that the study has, failed ones included
-- failed: planned fits that failed
-- complete: whether it has all planned fits
-- asked: fits that were asked for under its name
-- made: how many of those are stored
WITH designs AS (
    SELECT scenario, built_in, methods * len(sizes) * len(seeds) * replications AS designed
    FROM (SELECT scenario, built_in, sizes, seeds, replications FROM current_definitions)
    JOIN (SELECT scenario, count(*) AS methods FROM scenario_methods WHERE in_design GROUP BY scenario)
        USING (scenario)
),
points AS (
    SELECT p.*, CASE
        WHEN NOT built_in THEN p.replications
        WHEN in_design AND list_contains(sizes, n) AND list_contains(seeds, seed) THEN d.replications
        ELSE 0
    END AS planned_replications
    FROM study_points p
    JOIN (SELECT scenario, method, in_design FROM scenario_methods) USING (scenario, method)
    JOIN (SELECT scenario, built_in, sizes, seeds, replications FROM current_definitions) d USING (scenario)
),
totals AS (
    SELECT
        scenario, count(*) AS made,
        count(CASE WHEN replication <= planned_replications THEN 1 END) AS stored,
        count(CASE WHEN replication <= planned_replications AND status <> 'ok' THEN 1 END) AS failed
    FROM fits JOIN points USING (data_key, method_key, n, seed)
    WHERE replication <= replications
    GROUP BY scenario
),
counts AS (
    -- A union, because DuckDB carries a filter on the scenario through it, and not through an outer join.
    SELECT scenario, sum(replications) AS asked, 0 AS made, 0 AS stored, 0 AS failed FROM study_points GROUP BY scenario
    UNION ALL SELECT scenario, 0, made, stored, failed FROM totals
    UNION ALL SELECT scenario, 0, 0, 0, 0 FROM current_definitions
)
SELECT scenario, planned, stored, failed, stored = planned AS complete, asked, made
FROM (
    SELECT
        scenario, CASE WHEN built_in THEN designed ELSE sum(asked) END::BIGINT AS planned,
        sum(stored)::BIGINT AS stored, sum(failed)::BIGINT AS failed, sum(asked)::BIGINT AS asked, sum(made)::BIGINT AS made
    FROM counts JOIN designs USING (scenario)
    GROUP BY scenario, built_in, designed
)

-- One row per scenario and measure: the shape of the race between the families, as Verlare (2024) labels it.
--
-- scenario: the scenario's name
-- catalog: the catalog it comes from
-- measure: the measure's name
-- pattern: A to G; NULL below two sizes at which both families have a value
-- published_pattern: the thesis's label, if it has one
-- complete: whether the scenario's whole design is stored; if not, the label is provisional
-- sizes: the number of sizes behind the label
WITH races AS (
    SELECT
        scenario, measure,
        count(*) AS sizes,
        arg_min(leader, n) AS at_first,
        arg_max(leader, n) AS at_last,
        min(leader) = max(leader) AS throughout,
        100 * count(*) FILTER (WHERE penalty_gain > 0.02) > 55 * count(*) AS logistic_trails
    FROM leads
    GROUP BY scenario, measure
),
published AS (
    SELECT scenario, p.measure, p.pattern
    FROM (SELECT scenario, unnest(published) AS p FROM current_definitions)
)
SELECT
    scenario, catalog, measure,
    CASE
        WHEN races.sizes IS NULL OR races.sizes < 2 THEN NULL
        WHEN throughout THEN CASE at_first WHEN 'ml' THEN 'A' ELSE 'B' END
        WHEN at_last = 'ml' THEN CASE at_first WHEN 'ml' THEN 'D' ELSE 'F' END
        WHEN logistic_trails THEN 'C'
        ELSE CASE at_first WHEN 'ml' THEN 'E' ELSE 'G' END
    END AS pattern,
    published.pattern AS published_pattern,
    complete,
    coalesce(races.sizes, 0) AS sizes
FROM (SELECT scenario, catalog, measure FROM scenarios CROSS JOIN measures)
JOIN progress USING (scenario)
LEFT JOIN races USING (scenario, measure)
LEFT JOIN published USING (scenario, measure)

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
    SELECT scenario, measure, count(*) AS sizes, {pattern} AS pattern
    FROM leads
    GROUP BY scenario, measure
),
published AS (
    SELECT scenario, p.measure, p.pattern
    FROM (SELECT scenario, unnest(published) AS p FROM current_definitions)
)
SELECT
    scenario, catalog, measure, races.pattern, published.pattern AS published_pattern, complete,
    coalesce(races.sizes, 0) AS sizes
FROM (SELECT scenario, catalog, measure FROM current_definitions CROSS JOIN measures)
JOIN progress USING (scenario)
LEFT JOIN races USING (scenario, measure)
LEFT JOIN published USING (scenario, measure)

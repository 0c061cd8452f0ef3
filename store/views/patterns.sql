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
    -- A union, because DuckDB carries a filter on the scenario through it, and not through an outer join.
    SELECT scenario, measure, count(*) AS sizes, {pattern} AS pattern, NULL AS published_pattern
    FROM leads
    GROUP BY scenario, measure
    UNION ALL
    SELECT scenario, p.measure, 0, NULL, p.pattern FROM (SELECT scenario, unnest(published) AS p FROM current_definitions)
    UNION ALL
    SELECT scenario, measure, 0, NULL, NULL FROM current_definitions CROSS JOIN measures
),
labels AS (
    SELECT scenario, measure, max(pattern) AS pattern, max(published_pattern) AS published_pattern, max(sizes) AS sizes
    FROM races
    GROUP BY scenario, measure
)
SELECT scenario, catalog, measure, pattern, published_pattern, complete, sizes
FROM labels
JOIN (SELECT scenario, catalog FROM current_definitions) USING (scenario)
JOIN (SELECT measure FROM measures) USING (measure)
JOIN progress USING (scenario)

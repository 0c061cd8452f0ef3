-- One row per catalog, measure and pattern: its median scenario, sorted by interaction depth and then by number.
-- The thesis chose its in-depth scenarios this way. Of two middle scenarios this takes the first.
--
-- catalog: the catalog's name
-- measure: the measure's name
-- pattern: the pattern
-- scenario: the median scenario
-- scenarios: how many scenarios have the pattern
SELECT p.catalog, measure, pattern, scenario, count(*) OVER alike AS scenarios
FROM patterns p JOIN scenarios s USING (scenario)
WHERE pattern IS NOT NULL
WINDOW alike AS (PARTITION BY p.catalog, measure, pattern)
QUALIFY row_number() OVER (
    PARTITION BY p.catalog, measure, pattern ORDER BY interaction_depth, length(scenario), scenario
) = (count(*) OVER alike + 1) // 2

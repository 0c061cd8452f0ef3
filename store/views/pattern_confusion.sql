-- One row per cell, empty ones included, of a catalog's three cross-measure tables:
-- accuracy × sensitivity, accuracy × specificity and sensitivity × specificity.
--
-- catalog: the catalog's name
-- measure_a: the measure of the table's rows
-- measure_b: the measure of its columns
-- pattern_a: the pattern for measure_a
-- pattern_b: the pattern for measure_b
-- scenarios: how many scenarios have both
-- provisional: how many of those are not complete
WITH labels AS (
    SELECT
        catalog, scenario, complete,
        max(pattern) FILTER (WHERE measure = 'accuracy') AS accuracy,
        max(pattern) FILTER (WHERE measure = 'sensitivity') AS sensitivity,
        max(pattern) FILTER (WHERE measure = 'specificity') AS specificity
    FROM patterns
    WHERE measure IN ('accuracy', 'sensitivity', 'specificity')
    GROUP BY catalog, scenario, complete
),
pairs AS (
    SELECT
        catalog, scenario, complete,
        unnest(['accuracy', 'accuracy', 'sensitivity']) AS measure_a,
        unnest(['sensitivity', 'specificity', 'specificity']) AS measure_b,
        unnest([accuracy, accuracy, sensitivity]) AS found_a,
        unnest([sensitivity, specificity, specificity]) AS found_b
    FROM labels
),
letters AS (SELECT unnest(['A', 'B', 'C', 'D', 'E', 'F', 'G']) AS letter)
SELECT
    catalog, measure_a, measure_b, a.letter AS pattern_a, b.letter AS pattern_b,
    count(*) FILTER (WHERE found_a = a.letter AND found_b = b.letter) AS scenarios,
    count(*) FILTER (WHERE found_a = a.letter AND found_b = b.letter AND NOT complete) AS provisional
FROM pairs, letters a, letters b
GROUP BY catalog, measure_a, measure_b, a.letter, b.letter

-- One row per measure.
--
-- measure: the measure's name
-- position: its place in lists
SELECT * FROM (VALUES ('accuracy', 1), ('sensitivity', 2), ('specificity', 3)) AS t(measure, position)

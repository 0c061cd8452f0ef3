-- One row per measure.
--
-- measure: the measure's name
-- position: its place in lists
-- better: higher, lower, or nearer (to `ideal`)
-- ideal: for a calibration measure, its perfect value
-- margin: the smallest gain that would justify machine learning, unless a scenario sets its own
SELECT measure, position, better, ideal::DOUBLE AS ideal, margin::DOUBLE AS margin
FROM (VALUES {measure_rows}) AS t(measure, position, better, ideal, margin)

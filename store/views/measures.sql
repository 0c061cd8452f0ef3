-- One row per measure.
--
-- measure: the measure's name
-- position: its place in lists
-- better: higher, lower, or nearer (to `ideal`)
-- ideal: for a calibration measure, its perfect value
SELECT measure, position, better, ideal::DOUBLE AS ideal
FROM (VALUES {measure_rows}) AS t(measure, position, better, ideal)

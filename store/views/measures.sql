-- One row per measure.
--
-- measure: the measure's name
-- position: its place in lists
-- better: higher, lower, or nearer (to `ideal`)
-- ideal: for a calibration measure, its perfect value
SELECT measure, position, better, ideal::DOUBLE AS ideal
FROM (VALUES
    ('accuracy', 1, 'higher', NULL),
    ('sensitivity', 2, 'higher', NULL),
    ('specificity', 3, 'higher', NULL),
    ('auc', 4, 'higher', NULL),
    ('brier', 5, 'lower', NULL),
    ('log_loss', 6, 'lower', NULL),
    ('calibration_slope', 7, 'nearer', 1),
    ('calibration_intercept', 8, 'nearer', 0),
    ('net_benefit', 9, 'higher', NULL)
) AS t(measure, position, better, ideal)

-- The view `sizes_needed` for any distance from the ceiling: FROM sizes_needed_within('auc', 0.01)
(measure_name, distance) AS TABLE {sizes_needed(SELECT measure_name, distance::DOUBLE, true)}

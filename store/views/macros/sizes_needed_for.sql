-- The view `sizes_needed` for any target: FROM sizes_needed_for('brier', 0.15)
(measure_name, goal) AS TABLE {sizes_needed(SELECT measure_name, goal::DOUBLE, false)}

-- Whether `measure` has an ideal. It goes by the name, so that DuckDB drops a query's other branches while planning.
(measure IN ({calibration_names}))

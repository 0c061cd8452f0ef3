-- The rows of `populations` for the seeds that each study asked for.
(
    SELECT scenario, formula_order, populations.*
    FROM populations
    JOIN (SELECT scenario, data_key, scoring_key, formula_order FROM current_definitions) USING (data_key, scoring_key)
    JOIN (SELECT DISTINCT scenario, seed FROM (SELECT scenario, unnest(seeds) AS seed FROM study_grids))
        USING (scenario, seed)
)
